"""Holds uploads and finished replies in bounded memory.

Nothing that is held ever waits for an upload: a file goes on to a tool, a reply is collected, and
either expires if its client has gone. So an upload that waits for room cannot deadlock.
"""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass

from fumehood_core.sandbox_messages import MIB
from fumehood_mcp.blob import Blob
from fumehood_mcp.children import Outcome

OVERHEAD_BYTES = 4096
"""Counted for each file, so that empty ones are bounded too."""


@dataclass(slots=True)
class Held:
    blob: Blob
    expiry: asyncio.TimerHandle
    job: asyncio.Task[Outcome] | None = None
    outcome: Outcome | None = None


class Store:
    def __init__(self, capacity: int = 1024 * MIB, expiry_seconds: float = 60) -> None:
        self.capacity = capacity
        self.expiry_seconds = expiry_seconds
        self._upload_bytes = 0
        self._reply_bytes = 0
        self._held: dict[str, Held] = {}
        self._freed = asyncio.Event()

    async def reserve(self, sizes: list[int]) -> None:
        """Takes room for a whole request at once. What is larger than the store enters it alone."""
        needed = _charge(sizes)
        await self._until(lambda: not self._upload_bytes or self._upload_bytes + needed <= self.capacity)
        self._upload_bytes += needed

    def unreserve(self, sizes: list[int]) -> None:
        self._upload_bytes -= _charge(sizes)
        self._freed.set()

    async def room_for_replies(self) -> None:
        await self._until(lambda: self._reply_bytes < self.capacity)

    def add(self, blob: Blob) -> str:
        handle = secrets.token_hex(16)
        expiry = asyncio.get_running_loop().call_later(self.expiry_seconds, self.release, handle)
        self._held[handle] = Held(blob, expiry)
        return handle

    def get(self, handle: str) -> Held | None:
        return self._held.get(handle)

    def finish(self, held: Held, outcome: Outcome) -> None:
        """Swaps an upload for its reply."""
        self._drop_upload(held)
        held.outcome = outcome
        self._reply_bytes += outcome.size

    def release(self, handle: str) -> None:
        if not (held := self._held.pop(handle, None)):
            return
        held.expiry.cancel()
        if held.job:
            held.job.cancel()
        if held.outcome:
            self._reply_bytes -= held.outcome.size
            held.outcome.close()
            self._freed.set()
        else:
            self._drop_upload(held)

    def _drop_upload(self, held: Held) -> None:
        held.blob.close()
        self.unreserve([held.blob.size])

    async def _until(self, ready: Callable[[], bool]) -> None:
        while not ready():
            self._freed.clear()
            await self._freed.wait()


def _charge(sizes: list[int]) -> int:
    return sum(sizes) + OVERHEAD_BYTES * len(sizes)
