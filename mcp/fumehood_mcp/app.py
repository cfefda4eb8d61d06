"""The sandbox's three routes. The tools and the door each have a token of their own."""

from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from fumehood_core import wiring
from fumehood_core.serving import behind
from fumehood_mcp.children import Children
from fumehood_mcp.door import build_door
from fumehood_mcp.store import Store
from fumehood_mcp.tools import build_server


def build_app(token: str, children: Children) -> ASGIApp:
    store = Store()
    door = behind(wiring.upload_token(token), build_door(store))
    mcp = build_server(store, children).streamable_http_app(
        stateless_http=True,
        json_response=True,
        # A rebinding page has no token, and the Host differs by runtime.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    tools = behind(token, mcp)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            children.watch_parent()
            await mcp(scope, receive, send)
        elif scope["path"] == "/health":
            await PlainTextResponse("ok")(scope, receive, send)
        elif scope["path"].startswith("/blobs"):
            await door(scope, receive, send)
        else:
            await tools(scope, receive, send)

    return app
