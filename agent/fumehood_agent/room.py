"""Bounds the work in progress, by count and by size, so that memory stays flat however long the folder is."""

import asyncio
from collections.abc import Coroutine
from typing import Any

ROOM_BYTES = 256 << 20


class Room:
    def __init__(self, most_items: int) -> None:
        self._least_share = ROOM_BYTES // most_items
        self._free = ROOM_BYTES
        self._door = asyncio.Lock()
        self._freed = asyncio.Event()

    async def start(self, tasks: asyncio.TaskGroup, size: int, work: Coroutine[Any, Any, None]) -> None:
        """Waits for room, then starts the work. No one item takes more than a third of it."""
        share = min(max(size, self._least_share), ROOM_BYTES // 3)
        try:
            async with self._door:
                while self._free < share:
                    self._freed.clear()
                    await self._freed.wait()
        except asyncio.CancelledError:
            work.close()
            raise
        self._free -= share
        tasks.create_task(work).add_done_callback(lambda _: self._leave(share))

    def _leave(self, share: int) -> None:
        self._free += share
        self._freed.set()
