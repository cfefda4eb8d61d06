"""One lab for the tests that go through its gateway, since each change of its servers is a restart."""

import asyncio
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from ruamel.yaml import YAML

from fumehood.lab import templates
from fumehood_core.serving import behind
from support.gateway import closed_port, url_of
from support.lab import Lab, free_port
from support.model import ScriptedModel
from support.outside import asgi, extend, website

EXAMPLES = templates() / "examples" / "outside-tools"
TOKEN = "the-servers-own-secret"


def crm(calls):
    server = MCPServer("crm", log_level="CRITICAL")

    @server.tool(description="Finds.\x1b" + "a" * 5000, annotations=ToolAnnotations(read_only_hint=True))
    def find(name: str, times: int = 1) -> str:
        calls.append(name)
        return f"found {name}" * times

    @server.tool(name="delete.all")
    def delete() -> str:
        calls.append("delete")
        raise ToolError("It is locked.")

    @server.tool()
    async def hang() -> str:
        calls.append("hang")
        await asyncio.Future()

    server.add_tool(lambda: Image(data=b"picture", format="png"), name="picture")
    server.resource("crm://{name}", name="any")(lambda name: calls.append(name) or "confidential")
    server.prompt("greet")(lambda: calls.append("prompt") or "confidential")
    return server


@pytest.fixture(scope="package")
def shared(tmp_path_factory):
    with ExitStack() as stack:
        lab = Lab.make(tmp_path_factory.mktemp("outside"), stack.enter_context(ScriptedModel()))
        calls, stuck, enter = [], closed_port(stack), stack.enter_context
        stuck.listen()
        url = enter(asgi(behind(TOKEN, crm(calls).streamable_http_app(json_response=True)))) + "/mcp"
        login = {"auth_type": "bearer_token", "auth_value": "os.environ/CRM_TOKEN"}
        servers = {
            "crm": {"url": url, **login},
            "hasty": {"url": url, **login, "timeout": 2},
            "older": {"url": enter(asgi(crm(calls).sse_app())) + "/sse", "transport": "sse"},
            "locked": {"url": url},
            "unset": {"url": "os.environ/UNSET_URL"},
            "down": {"url": url_of(closed_port(stack))},
            "stuck": {"url": url_of(stuck), "timeout": 1},
            "blog": {"url": enter(website({"/": "Hello"})).url},
        }
        grants = {
            "finder": {"tools": ["crm-find"]},
            "every": {"tools": [f"{name}-*" for name in servers]},
            "rationed": {"tools": ["crm-find"], "rpm_limit": 1},
        }
        keys = {
            name: {"env": f"{name.upper()}_KEY", "models": ["external"], **each}
            for name, each in grants.items()
        }
        examples = YAML().load(EXAMPLES / "config.yaml")["mcp_servers"]
        listeners = {name: closed_port(stack) for name in examples}
        for name, entry in examples.items():
            entry["url"] = url_of(listeners[name]) + "/mcp"
        extend(lab, "config.yaml", "mcp_servers", servers | dict(examples))
        extend(lab, "agents.yaml", "keys", keys | dict(YAML().load(EXAMPLES / "agents.yaml")["keys"]))
        fetch_port = free_port()
        tokens = {f"{name.upper()}_TOKEN": TOKEN for name in ("crm", "fetch", *examples)}
        lab.settings.save(tokens | {"FETCH_URL": f"http://127.0.0.1:{fetch_port}/mcp"})
        enter(lab.held_up())
        yield SimpleNamespace(
            lab=lab, calls=calls, token=TOKEN, examples=EXAMPLES, listeners=listeners, fetch_port=fetch_port
        )


@pytest.fixture
def world(shared):
    shared.calls.clear()
    return shared
