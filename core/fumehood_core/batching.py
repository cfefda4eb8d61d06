"""Lets concurrent callers share one round trip."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Request = TypeVar("Request")
Reply = TypeVar("Reply")


class Batcher(Generic[Request, Reply]):
    """Sends at once when a lane is free; what arrives meanwhile travels together in the next batch."""

    def __init__(
        self,
        send: Callable[[list[Request]], Awaitable[Sequence[Reply]]],
        *,
        most: int = 256,
        lanes: int = 1,
        rest: float = 0,
    ) -> None:
        """After a batch of more than one, a lane rests for `rest` seconds while the next one fills."""
        self._rest = rest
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
                if self._rest and len(batch) > 1 and len(self._waiting) < self._most:
                    await asyncio.sleep(self._rest)
        finally:
            self._free_lanes += 1
