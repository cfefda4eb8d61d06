"""The upload door: files come in here, and slow or large replies go out."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from fumehood_core.content import read_pieces
from fumehood_core.sandbox_messages import (
    BATCH_FILES,
    MOST_UPLOAD_BYTES,
    REPLY_BYTES_HEADER,
    SIZES_HEADER,
    Uploaded,
)
from fumehood_mcp.blob import Blob
from fumehood_mcp.children import Outcome
from fumehood_mcp.store import Store

_SIZES = re.compile(rf"\d{{1,15}}(,\d{{1,15}}){{0,{BATCH_FILES - 1}}}", re.ASCII)


def build_door(store: Store) -> Router:
    async def upload(request: Request) -> Response:
        declared = request.headers.get(SIZES_HEADER) or request.headers.get("content-length", "")
        if not _SIZES.fullmatch(declared):
            return PlainTextResponse(f"{SIZES_HEADER} must list up to {BATCH_FILES} sizes.", 400)
        sizes = [int(size) for size in declared.split(",")]
        if sum(sizes) > MOST_UPLOAD_BYTES:
            return PlainTextResponse(f"An upload may be {MOST_UPLOAD_BYTES} bytes.", 413)
        await store.reserve(sizes)
        with ExitStack() as undo, suppress(ClientDisconnect, StopAsyncIteration, TimeoutError):
            undo.callback(store.unreserve, sizes)
            blobs = [Blob(size) for size in sizes]
            for blob in blobs:
                undo.callback(blob.close)
            await _fill(blobs, request.stream(), store.expiry_seconds)
            undo.pop_all()
            receipts = (Uploaded(handle=store.add(blob), sha256=blob.hash.hexdigest()) for blob in blobs)
            return PlainTextResponse("\n".join(receipt.model_dump_json() for receipt in receipts))
        return PlainTextResponse("The body is shorter than its sizes.", 400)

    async def release(request: Request) -> Response:
        store.release(request.path_params["handle"])
        return Response()

    return Router(
        [
            Route("/blobs", upload, methods=["POST"]),
            Route("/blobs/{handle}", release, methods=["DELETE"]),
            Route("/blobs/{handle}", _Collect(store), methods=["GET"]),
        ]
    )


async def _fill(blobs: list[Blob], body: AsyncIterator[bytes], stall_seconds: float) -> None:
    arrived = memoryview(b"")
    for blob in blobs:
        missing = blob.size
        while missing:
            if not arrived:
                async with asyncio.timeout(stall_seconds):
                    arrived = memoryview(await anext(body))
            piece, arrived = arrived[:missing], arrived[missing:]
            blob.write(piece)
            missing -= len(piece)


class _Collect:
    """Waits for a reply and sends it. A client that hangs up ends the work. An upload never goes out."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handle = scope["path_params"]["handle"]
        held = self._store.get(handle)
        if not held or not held.job:
            await PlainTextResponse("No reply has this handle.", 404)(scope, receive, send)
            return
        held.expiry.cancel()
        hung_up = asyncio.create_task(_hung_up(receive))
        try:
            await asyncio.wait([held.job, hung_up], return_when=asyncio.FIRST_COMPLETED)
            hung_up.cancel()
            response = (
                _sending(held.outcome) if held.outcome else PlainTextResponse("The work was ended.", 410)
            )
            await response(scope, receive, send)
        finally:
            hung_up.cancel()
            self._store.release(handle)


async def _hung_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def _sending(outcome: Outcome) -> Response:
    headers = {REPLY_BYTES_HEADER: str(len(outcome.line)), "content-length": str(outcome.size)}
    if not (members := outcome.members):
        return Response(outcome.line, headers=headers)

    async def body() -> AsyncIterator[bytes]:
        yield outcome.line
        for piece in read_pieces(members.fileno(), 0, outcome.size - len(outcome.line)):
            yield piece

    return StreamingResponse(body(), headers=headers)
