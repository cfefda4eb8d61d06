"""Lets concurrent callers share one round trip."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Request = TypeVar("Request")
Reply = TypeVar("Reply")


class Turnstile:
    """Lets a burst through at once, and after that one at each interval."""

    def __init__(self, interval_seconds: float, burst: int) -> None:
        self._interval = interval_seconds
        self._credit = interval_seconds * burst
        self._last_turn = float("-inf")

    async def wait(self) -> None:
        now = time.monotonic()
        self._last_turn = max(self._last_turn, now - self._credit) + self._interval
        await asyncio.sleep(self._last_turn - now)


class Batcher(Generic[Request, Reply]):
    """Sends at once when a lane is free; what arrives meanwhile travels together in the next batch."""

    def __init__(
        self,
        send: Callable[[list[Request]], Awaitable[Sequence[Reply]]],
        *,
        most: int = 256,
        lanes: int = 1,
        turnstile: Turnstile | None = None,
    ) -> None:
        """A batch that is not full waits at the `turnstile`, and fills meanwhile."""
        self._turnstile = turnstile
        self._send = send
        self._most = most
        self._free_lanes = lanes
        self._waiting: list[tuple[Request, asyncio.Future[Reply]]] = []
        self._tasks: set[asyncio.Task[None]] = set()

    def submit(self, request: Request) -> "asyncio.Future[Reply]":
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append((request, reply))
        if self._free_lanes and len(self._waiting) % self._most == 1 % self._most:
            self._free_lanes -= 1
            task = asyncio.create_task(self._drain())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return reply

    async def flush(self) -> None:
        """Waits until everything submitted has been sent, even if its caller has gone."""
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def _drain(self) -> None:
        try:
            while self._waiting:
                if self._turnstile and len(self._waiting) < self._most:
                    await self._turnstile.wait()
                batch, self._waiting = self._waiting[: self._most], self._waiting[self._most :]
                try:
                    replies = await self._send([request for request, _ in batch])
                    for (_, future), reply in zip(batch, replies, strict=True):
                        if not future.done():
                            future.set_result(reply)
                except Exception as error:
                    for _, future in batch:
                        if not future.done():
                            future.set_exception(error)
        finally:
            self._free_lanes += 1
