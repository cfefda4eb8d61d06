"""The sandbox's three routes. The tools and the door each have a token of their own."""

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from fumehood_core import wiring
from fumehood_core.serving import behind, mcp_app
from fumehood_mcp.children import Children
from fumehood_mcp.door import build_door
from fumehood_mcp.store import Store
from fumehood_mcp.tools import build_server


def build_app(token: str, children: Children) -> ASGIApp:
    store = Store()
    door = behind(wiring.upload_token(token), build_door(store))
    tools = mcp_app(build_server(store, children), token)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            children.watch_parent()
            await tools(scope, receive, send)
        elif scope["path"] == "/health":
            await PlainTextResponse("ok")(scope, receive, send)
        elif scope["path"].startswith("/blobs"):
            await door(scope, receive, send)
        else:
            await tools(scope, receive, send)

    return app
