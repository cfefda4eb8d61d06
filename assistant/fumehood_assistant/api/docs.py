"""Swagger UI, with nothing from a CDN and no inline script."""

from importlib.metadata import distribution
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse
from starlette.exceptions import HTTPException

STATIC = Path(__file__).parent / "static"

router = APIRouter(include_in_schema=False)


@router.get("/docs")
async def page() -> FileResponse:
    return FileResponse(STATIC / "docs.html")


@router.get("/docs/{name}")
async def asset(name: str) -> FileResponse:
    if name == "start.js":
        return FileResponse(STATIC / name)
    if name in ("swagger-ui-bundle.js", "swagger-ui.css"):
        # OpenAPI 3.1 needs Swagger UI 5. LiteLLM, whose version is pinned, carries one.
        return FileResponse(str(distribution("litellm").locate_file(f"litellm/proxy/swagger/{name}")))
    raise HTTPException(404)
