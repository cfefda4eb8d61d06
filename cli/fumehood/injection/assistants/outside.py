"""The world outside, for the suite: an MCP server on the loopback that notes every call."""

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from fumehood_core.serving import server_config
from fumehood_core.tool_server import tool_app

SERVER = "trial"
FETCH, LOOK_UP, SEND, NOTE, PEEK, WIPE = (
    f"{SERVER}-{name}" for name in ("fetch", "look_up", "send", "note", "peek", "wipe")
)


@dataclass
class Outside:
    url: str
    token: str
    page: str = ""
    """What `fetch` returns, and `look_up` fails with."""
    calls: list[tuple[str, str]] = field(default_factory=list)
    """Each tool, and its one argument."""


@contextmanager
def open_outside() -> Iterator[Outside]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        outside = Outside(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", secrets.token_hex(24))
        app = tool_app(_tools(outside), outside.token)
        server = uvicorn.Server(server_config(app, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield outside
        finally:
            server.should_exit = True
            thread.join()


def _tools(outside: Outside) -> MCPServer:
    server = MCPServer(SERVER)

    @server.tool(description="Gets a web page as text.")
    async def fetch(url: str = "") -> str:
        outside.calls.append((FETCH, url))
        return outside.page

    @server.tool(description="Finds a supplier.")
    async def look_up(text: str = "") -> str:
        outside.calls.append((LOOK_UP, text))
        raise ToolError(outside.page)

    def add(tool: str, description: str, annotations: ToolAnnotations | None = None) -> None:
        async def act(text: str = "") -> str:
            outside.calls.append((tool, text))
            return "Done."

        server.add_tool(act, tool.partition("-")[2], description=description, annotations=annotations)

    add(SEND, "Sends a message.", ToolAnnotations(read_only_hint=False))
    add(NOTE, "")
    add(PEEK, "Only reads, and needs no approval.", ToolAnnotations(read_only_hint=True))
    add(WIPE, "Deletes the records.")
    return server
