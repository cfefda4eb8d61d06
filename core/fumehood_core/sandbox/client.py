"""One file's round trip to the sandbox: upload, call, collect, validate."""

import asyncio
import time
from functools import cached_property, partial
from typing import Any, BinaryIO, Self

import aiohttp

from fumehood_core.batching import Batcher, Turnstile
from fumehood_core.content import Content
from fumehood_core.errors import ItemError
from fumehood_core.kinds import EXTRACT_TOOL, RENDER_TOOL, UNPACK_TOOL
from fumehood_core.limits import Limits
from fumehood_core.parsed import Extracted, Measured, Member, Picture
from fumehood_core.sandbox.door import Door, Unavailable, malformed
from fumehood_core.sandbox.tool_calls import RateLimited, ToolCalls
from fumehood_core.sandbox_messages import AT_DOOR, BATCH_FILES, MIB, Order, Reply, accept, most_reply_bytes

PATIENCE_SECONDS = 45
"""How long an outage may last before items fail: several restarts of the gateway."""
ATTEMPTS = 40
BATCH_EVERY_SECONDS = 0.15
"""For all tools together. A batch costs the gateway as much CPU as fifty model calls."""
BATCHES_IN_A_BURST = 12


class Sandbox:
    """Connects to nothing until it is first used. Every failure is an ItemError."""

    def __init__(
        self,
        gateway_address: str,
        door_address: str,
        upload_token: str,
        limits: Limits,
        sandbox_pass: str | None = None,
    ) -> None:
        self._sandbox_pass = sandbox_pass
        self._gateway_address = gateway_address
        self._door_address = door_address
        self._upload_token = upload_token
        self._limits = limits
        self._batchers: dict[tuple[str, str], Batcher[Order, str]] = {}
        self._turnstile = Turnstile(BATCH_EVERY_SECONDS, BATCHES_IN_A_BURST)
        self._down_since: float | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for opened in vars(self).values():
            if isinstance(opened, Door | ToolCalls):
                await opened.close()

    async def measure(self, key: str, tool: str, content: Content) -> Measured:
        reply = await self._ask(key, tool, content)
        assert reply.measured is not None
        return reply.measured

    async def extract(self, key: str, content: Content, ocr: bool) -> Extracted:
        reply = await self._ask(key, EXTRACT_TOOL, content, ocr=ocr)
        assert reply.extracted is not None
        return reply.extracted

    async def render(self, key: str, content: Content, pages: list[int] | None) -> list[Picture]:
        reply = await self._ask(key, RENDER_TOOL, content, pages=pages)
        assert reply.pictures is not None
        return reply.pictures

    async def unpack(
        self, key: str, content: Content, into: BinaryIO, members_left: int, bytes_left: int
    ) -> list[Member]:
        """Unpacks one level, appending the members' bytes to `into`."""
        start = into.tell()
        try:
            reply = await self._ask(
                key, UNPACK_TOOL, content, into, members_left=members_left, bytes_left=bytes_left
            )
            assert reply.members is not None
            claimed = sum(member.bytes for member in reply.members)
            if len(reply.members) > max(members_left, 0) or claimed != into.tell() - start:
                raise malformed()
            into.flush()
        except ItemError as error:
            into.truncate(into.seek(start))
            # With more room, as outside its parent, the same bytes may fit.
            error.lasting &= (
                members_left >= self._limits.members and bytes_left >= self._limits.unpacked_mib * MIB
            )
            raise
        return reply.members

    @cached_property
    def _door(self) -> Door:
        return Door(self._door_address, self._upload_token)

    @cached_property
    def _tools(self) -> ToolCalls:
        return ToolCalls(self._gateway_address, self._limits, self._sandbox_pass)

    async def _ask(
        self, key: str, tool: str, content: Content, into: BinaryIO | None = None, **options: Any
    ) -> Reply:
        if content.size > self._limits.file_mib * MIB:
            raise ItemError("file_too_large", f"The file is past limits.file_mib ({self._limits.file_mib}).")
        start = into.tell() if into else 0
        attempt = 0
        while True:
            try:
                reply = await self._attempt(key, tool, content, into, options)
                break
            except (Unavailable, aiohttp.ClientError, TimeoutError) as error:
                attempt += 1
                if attempt >= ATTEMPTS or (not isinstance(error, RateLimited) and self._out_of_patience()):
                    raise ItemError(
                        "sandbox_unavailable",
                        f"The sandbox could not be reached ({error}). See `fumehood logs`.",
                    ) from error
            if into:
                into.truncate(into.seek(start))
            await asyncio.sleep(min(0.05 * 2**attempt, 3))
        self._down_since = None
        if reply.failure:
            raise reply.failure.as_error()
        return reply

    def _out_of_patience(self) -> bool:
        """The clock is shared, so that a lasting outage costs the run one wait and not one an item."""
        self._down_since = self._down_since or time.monotonic()
        return time.monotonic() - self._down_since > PATIENCE_SECONDS

    async def _attempt(
        self, key: str, tool: str, content: Content, into: BinaryIO | None, options: dict[str, Any]
    ) -> Reply:
        order = Order(handle=await self._door.upload(content), kind=content.kind, **options)
        untrusted_reply: str | bytes
        try:
            untrusted_reply = await self._batcher(key, tool).submit(order)
        except Exception:
            await self._door.release(order.handle)
            raise
        if untrusted_reply == AT_DOOR:
            most_bytes = most_reply_bytes(tool, self._limits)
            untrusted_reply = await self._door.collect(order.handle, most_bytes, into, order.bytes_left or 0)
        reply = accept(tool, untrusted_reply)
        if reply.failure and reply.failure.code == "unknown_handle":
            raise Unavailable("the sandbox lost the upload")
        return reply

    def _batcher(self, key: str, tool: str) -> Batcher[Order, str]:
        if (key, tool) not in self._batchers:
            send = partial(self._tools.call, key, tool)
            self._batchers[key, tool] = Batcher(send, most=BATCH_FILES, turnstile=self._turnstile)
        return self._batchers[key, tool]
