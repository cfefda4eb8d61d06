"""Serves outside tools to the gateway, and to no caller without their token."""

import logging
import os
import socket
import sys

from mcp.server.mcpserver import MCPServer
from starlette.types import ASGIApp

from fumehood_core import wiring
from fumehood_core.serving import listening_sockets, mcp_app, serve


def required(name: str) -> str:
    """A variable of the environment, without which the server does not start."""
    return os.environ.get(name, "").strip() or sys.exit(f"Set {name}.")


def tool_app(server: MCPServer, token: str) -> ASGIApp:
    logging.getLogger().setLevel(logging.WARNING)  # below that, the SDK logs what callers sent
    return mcp_app(server, token)


def serve_tools(server: MCPServer, token: str, port: int) -> None:
    """At /mcp on this port of the loopback, unless FUMEHOOD_LISTEN names another place."""
    sockets = (
        listening_sockets() if wiring.LISTEN in os.environ else [socket.create_server(("127.0.0.1", port))]
    )
    serve(tool_app(server, token), sockets)
