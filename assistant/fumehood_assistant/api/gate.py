"""What every request passes first: its key and rate are checked before any of its body is read."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated

from fastapi import Depends
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fumehood_assistant.api.keys import Keys
from fumehood_assistant.api.responses import answer_error
from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.guard.tools import require_policy
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.channel import ChannelClosed

BODY_BYTES = 1 << 20
FORM_OVERHEAD_BYTES = 16 << 10
RECHECK_SECONDS = 1
SUBPROTOCOL = "bearer"
"""A browser cannot set a WebSocket's headers. It offers this subprotocol, and its key as a second."""


@dataclass(frozen=True)
class Visit:
    context: Context
    keys: Keys
    key: str = field(repr=False)
    upload_bytes: int

    def in_thread(self, thread_id: str | None) -> Context:
        return replace(self.context, thread_id=thread_id)


async def _visit(connection: HTTPConnection) -> Visit:
    visit: Visit = connection.state.visit
    return visit


Visitor = Annotated[Visit, Depends(_visit)]


@dataclass(frozen=True)
class Gate:
    app: ASGIApp
    zone: Zone
    keys: Keys
    warm: asyncio.Event
    upload_mib: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        try:
            if not _is_public(scope):
                key = _key_of(connection)
                context = Context(self.zone, await self.keys.admit(key))
                await require_policy(context)
                connection.state.visit = Visit(context, self.keys, key, self.upload_mib << 20)
                receive = self._bounded(connection, receive)
        except Exception as error:
            await (await answer_error(connection, error))(scope, receive, send)
            return
        if scope["path"] != "/health":
            await self.warm.wait()
        try:
            with suppress(Exception):  # it has been answered, and uvicorn would log its message
                await self.app(scope, receive, send)
        except asyncio.CancelledError:  # the server is stopping, and has waited long enough
            with suppress(RuntimeError):  # another reply has begun
                await (await answer_error(connection, ChannelClosed()))(scope, receive, send)

    def _bounded(self, connection: HTTPConnection, receive: Receive) -> Receive:
        if connection.scope["type"] != "http":
            return receive  # uvicorn bounds a frame
        limit, slack = BODY_BYTES, 0
        if connection.scope["path"] == "/upload":
            limit, slack = self.upload_mib << 20, FORM_OVERHEAD_BYTES
        else:  # `curl -d` calls JSON a form. With no cookies, there is no forged form to fear.
            MutableHeaders(scope=connection.scope)["content-type"] = "application/json"
        if int(connection.headers.get("content-length", 0)) > limit + slack:
            raise too_large(limit)
        size, began = 0, time.monotonic()

        async def counting() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > limit + slack:
                raise too_large(limit)
            if message.get("more_body") is False and time.monotonic() - began > RECHECK_SECONDS:
                await self.keys.admit(_key_of(connection))  # it may have been revoked meanwhile
            return message

        return counting


def too_large(limit: int) -> Refusal:
    return Refusal(413, "too_large", f"This route takes at most {limit >> 20} MiB.")


def _is_public(scope: Scope) -> bool:
    """None of these holds anything of the lab's, or reads a body."""
    path: str = scope["path"]
    return scope["type"] == "http" and (
        path in ("/health", "/openapi.json") or f"{path}/".startswith("/docs/")
    )


def _key_of(connection: HTTPConnection) -> str:
    match connection.scope.get("subprotocols"):
        case [str(first), str(key)] if first == SUBPROTOCOL:
            return key
    scheme, _, key = connection.headers.get("authorization", "").strip().partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""
