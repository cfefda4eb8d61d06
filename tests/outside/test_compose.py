"""The fetch as a container, and a server on the host's loopback, from a gateway in a container."""

import signal

import pytest
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings

from support.containers import ContainerLab
from support.outside import asgi, call, extend
from support.processes import eventually

pytestmark = [pytest.mark.docker, pytest.mark.timeout(1800)]  # it may build the image


async def test_outside_tools_work_under_compose(tmp_path):
    lab, server = ContainerLab.make(tmp_path / "lab"), MCPServer("host")
    server.add_tool(lambda: "hello", name="greet")
    hosts = TransportSecuritySettings(allowed_hosts=["host.docker.internal:*"])
    key = {"env": "A_KEY", "models": [], "tools": ["host-*", "fetch-fetch"]}
    extend(lab, "agents.yaml", "keys", {"a": key})
    # The one page that is fetched is the container's own, which asks for a token.
    options = ["--allow", "127.0.0.1:8000", "--allow", "127.0.0.2:8000", "--allow-private", "127.0.0.1"]
    with (
        asgi(server.streamable_http_app(transport_security=hosts)) as url,
        lab.start("fetch", *options) as fetch,
    ):
        try:
            extend(lab, "config.yaml", "mcp_servers", {"host": {"url": f"{url}/mcp"}})
            assert any("Fetching from" in line for line in fetch.stderr)
            lab.succeed("up")
            assert await call(lab, "a", "host-greet") == "hello"
            assert "status 401" in await call(lab, "a", "fetch-fetch", url="http://127.0.0.1:8000/")
            assert "private address" in await call(lab, "a", "fetch-fetch", url="http://127.0.0.2:8000/")
            lab.succeed("check")
        finally:
            fetch.send_signal(signal.SIGINT)
            fetch.wait()
            try:
                eventually(
                    lambda: (
                        "fetch"
                        not in lab.project.listed("ps", shape='{{.Label "com.docker.compose.service"}}')
                    ),
                    seconds=20,
                )
            finally:
                lab.erase()
