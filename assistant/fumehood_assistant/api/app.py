"""The application. It answers /health while the rest, which is slow to import, is loading."""

import asyncio
from importlib import import_module

from fastapi import APIRouter, Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from fumehood_assistant.api import docs, health
from fumehood_assistant.api.responses import Failure, answer_error
from fumehood_assistant.zone import Zone

ROUTES = ("chat", "socket", "files", "memories", "completions")
FIRST_USED_LATE = ("fumehood_assistant.models.for_langchain", "lancedb")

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


async def add_routes(app: FastAPI, zone: Zone) -> None:
    # The gate has checked the key already. This only tells the OpenAPI document.
    bearer = Depends(HTTPBearer(auto_error=False))
    for name, router in (await asyncio.to_thread(_load)).items():
        app.include_router(
            router,
            dependencies=[] if name == "socket" else [bearer],
            responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
        )


def _load() -> dict[str, APIRouter]:
    for library in FIRST_USED_LATE:
        import_module(library)
    return {name: import_module(f"{__package__}.routes.{name}").router for name in ROUTES}
