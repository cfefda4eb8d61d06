"""The application. It answers /health while the rest, which is slow to import, is loading."""

import asyncio
import gc
from importlib import import_module

from fastapi import APIRouter, Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from fumehood_assistant.api import docs, health
from fumehood_assistant.api.responses import Failure, answer_error
from fumehood_assistant.zone import Zone

ROUTES = ("chat", "socket", "files", "memories", "completions")
LOADED_ON_USE = ("models.for_langchain", "search.places", "tools.index")

DESCRIPTION = """\
Search and chat over processed files. Every route but `/health` needs a key from `fumehood users add`.

`/ws/chat` is a WebSocket. Send it the body of `/chat` or of `/approvals`; it sends `step` and `text` events,
and then `done` or `error`.
"""


def make_app(zone: Zone) -> FastAPI:
    app = FastAPI(
        title="fumehood",
        version="1",
        description=DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,  # a redirect would be built from the Host header
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError, Exception), answer_error),
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.zone = zone
    app.include_router(health.router)
    app.include_router(docs.router)
    return app


async def warm_up(app: FastAPI, zone: Zone) -> None:
    """Adds the other routes, and does now what the first request would otherwise wait for."""
    # The gate has checked the key already. This only tells the OpenAPI document.
    bearer = Depends(HTTPBearer(auto_error=False))
    for name, router in (await asyncio.to_thread(_load)).items():
        app.include_router(
            router,
            dependencies=[] if name == "socket" else [bearer],
            responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
        )
    from fumehood_assistant.chat.graph import durable_graph, stateless_graph

    app.openapi()
    for part in (durable_graph, stateless_graph):
        await zone.part(part)
    gc.freeze()  # or each full collection would look through all that was imported


def _load() -> dict[str, APIRouter]:
    for name in LOADED_ON_USE:
        import_module(f"fumehood_assistant.{name}")
    return {name: import_module(f"{__package__}.routes.{name}").router for name in ROUTES}
