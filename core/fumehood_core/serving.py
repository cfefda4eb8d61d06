"""Serves an ASGI application where the runtime says."""

import hmac
import os
import socket
from typing import TYPE_CHECKING, Any

import uvicorn

from fumehood_core import wiring

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer
    from starlette.types import ASGIApp, Receive, Scope, Send


def listening_sockets() -> list[socket.socket]:
    """Call this before confinement: a confined server may not open a socket."""
    return [listening_socket(place) for place in os.environ[wiring.LISTEN].split(",")]


def listening_socket(place: str) -> socket.socket:
    host, _, number = place.rpartition(":")
    if host == "fd":
        return socket.socket(fileno=int(number))
    return socket.create_server((host, int(number)), backlog=2048)


def server_config(app: Any, **options: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=75,  # longer than the clients', so that it is they who close
        **options,
    )


def serve(app: Any, sockets: list[socket.socket]) -> None:
    uvicorn.Server(server_config(app, timeout_graceful_shutdown=1)).run(sockets=sockets)


def behind(token: str, app: "ASGIApp") -> "ASGIApp":
    """Lets in only the bearer of this token."""
    from starlette.datastructures import Headers
    from starlette.responses import PlainTextResponse

    expected = f"Bearer {token}".encode()

    async def guarded(scope: "Scope", receive: "Receive", send: "Send") -> None:
        allowed = scope["type"] == "lifespan" or hmac.compare_digest(
            Headers(scope=scope).get("authorization", "").encode(), expected
        )
        await (app if allowed else PlainTextResponse("A bearer token is needed.", 401))(scope, receive, send)

    return guarded


def mcp_app(server: "MCPServer", token: str) -> "ASGIApp":
    from mcp.server.transport_security import TransportSecuritySettings

    app = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        # A rebinding page has no token, and the Host differs by runtime.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    return behind(token, app)
