"""Sends spans to Langfuse through the gateway. It never holds up the work, and counts what it loses."""

import asyncio
import functools
import gzip
import traceback
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING

from fumehood_core import wiring
from fumehood_core.spans import Span

if TYPE_CHECKING:
    from aiohttp import ClientSession

    from fumehood_core.tracing.observations import Observations

BATCH_SPANS = 256
BATCH_BYTES = 2 << 20
BACKLOG_BYTES = 32 << 20
REQUESTS_AT_ONCE = 8
EVERY_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 30
PARTING_SECONDS = 1.25
"""With loading the SDK, this makes the 2 s that a Langfuse in trouble may add to a run."""

_SLOW = "Langfuse did not answer in time"
_REASONS = {
    401: "Langfuse refused the keys. Check LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY",
    404: "There is no Langfuse at LANGFUSE_BASE_URL, or it is too old",
    502: "Langfuse is not answering at LANGFUSE_BASE_URL",
}


class Delivery:
    """A sink for a Tracer. Until its first span it loads nothing and connects to nothing."""

    def __init__(self, gateway: str, key: str, session: str) -> None:
        self.offered = 0
        self.delivered = 0
        self.reason = _SLOW
        """Why some were not delivered."""
        self._gateway = gateway
        self._key = key
        self._session = session
        self._waiting: deque[tuple[Span, int]] = deque()
        self._waiting_bytes = 0
        self._closing = asyncio.Event()
        self._sending: asyncio.Task[None] | None = None

    @property
    def undelivered(self) -> int:
        return self.offered - self.delivered

    def add(self, span: Span) -> None:
        self.offered += 1
        size = len(span.model_dump_json())
        if self._waiting_bytes + size <= BACKLOG_BYTES:
            self._waiting.append((span, size))
            self._waiting_bytes += size
        self._sending = self._sending or asyncio.create_task(self._send_all())

    async def close(self) -> None:
        self._closing.set()
        if self._sending:
            await asyncio.sleep(0)  # the SDK loads before the clock starts
            with suppress(TimeoutError):
                await asyncio.wait_for(self._sending, PARTING_SECONDS)

    async def _send_all(self) -> None:
        try:
            from fumehood_core.addresses import open_session

            observations, slots = _observations(), asyncio.Semaphore(REQUESTS_AT_ONCE)
            async with open_session(self._gateway) as http, asyncio.TaskGroup() as requests:
                while self._waiting or not self._closing.is_set():
                    if len(self._waiting) < BATCH_SPANS:
                        await self._pause(EVERY_SECONDS)
                    if self._waiting:
                        await slots.acquire()
                        batch = self._next_batch()
                        body = gzip.compress(observations.encode(batch, self._session), 1)
                        request = requests.create_task(self._deliver(http, body, len(batch)))
                        request.add_done_callback(lambda _: slots.release())
                        await asyncio.sleep(0)
        except Exception as error:  # whatever is wrong with tracing, the work goes on
            traceback.print_exc()
            self.reason = f"fumehood could not send them ({type(error).__name__}). Please report it"

    def _next_batch(self) -> list[Span]:
        batch: list[Span] = []
        room = BATCH_BYTES
        while self._waiting and len(batch) < BATCH_SPANS and (not batch or self._waiting[0][1] <= room):
            span, size = self._waiting.popleft()
            batch.append(span)
            room -= size
            self._waiting_bytes -= size
        return batch

    async def _deliver(self, http: "ClientSession", body: bytes, count: int) -> None:
        """Tries for as long as the work lasts, and once more at its end."""
        pause = EVERY_SECONDS
        while True:
            is_last = self._closing.is_set()
            status = await self._post(http, body)
            if status and 200 <= status < 300:
                self.delivered += count
                return
            if is_last or (status and status < 500 and status not in (408, 429)):
                return
            await self._pause(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    async def _post(self, http: "ClientSession", body: bytes) -> int | None:
        from aiohttp import ClientError

        headers = {
            "Authorization": f"Bearer {self._key}",
            "Content-Type": "application/x-protobuf",
            "Content-Encoding": "gzip",
            "x-langfuse-ingestion-version": "4",
        }
        try:
            async with http.post(wiring.TRACES_ROUTE, data=body, headers=headers) as reply:
                if reply.status >= 300:
                    self.reason = _REASONS.get(reply.status, f"Langfuse answered {reply.status}")
                return reply.status
        except ClientError:
            self.reason = "The gateway is not answering"
            return None

    async def _pause(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._closing.wait(), seconds)


@functools.cache
def _observations() -> "Observations":
    """One for the process, as the SDK keeps one client for each key."""
    from fumehood_core.tracing.observations import Observations

    return Observations()
