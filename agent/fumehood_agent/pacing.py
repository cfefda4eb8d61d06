"""How many calls go to one model at once: more while it keeps pace, fewer when it pushes back."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

FIRST_WIDTH = 16
WIDEST = 256
SLOWDOWN = 3
"""Replies this many times slower than at their best mean that calls are queueing."""
QUICK_SECONDS = 1.0
STALL_SECONDS = 5.0


class Pace:
    def __init__(self, most: int | None) -> None:
        self._most = most or WIDEST
        self._width = float(most or FIRST_WIDTH)
        self._pushed_back_at: float | None = None
        self._resume_at = 0.0
        self._refused_since: float | None = None
        self._running = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._typical_seconds: float | None = None
        self._best_seconds = float("inf")
        self._stall_timer: asyncio.TimerHandle | None = None
        self._admitted_at = 0.0

    @property
    def refused_for(self) -> float:
        """Seconds of rate limiting without one answer, counting the pause that is still to come."""
        return self._resume_at - self._refused_since if self._refused_since else 0

    def is_near(self, seconds: float) -> bool:
        """Whether the usual reply is so slow that a place in the queue could account for this long a wait."""
        return SLOWDOWN * (self._typical_seconds or 0) > seconds

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        await self._enter()
        try:
            yield
        finally:
            self._running -= 1
            self._admit()

    def answered(self, seconds: float) -> None:
        self._refused_since = None
        typical = self._typical_seconds = 0.9 * (self._typical_seconds or seconds) + 0.1 * seconds
        # The best creeps up, so that a run of longer documents is not taken for a queue for ever.
        self._best_seconds = min(self._best_seconds * 1.002, typical)
        if typical > max(SLOWDOWN * self._best_seconds, QUICK_SECONDS):
            self._width = max(min(self._width, FIRST_WIDTH), self._width - 0.5)
        elif self._waiting:
            # Doubles with each round of calls until the first refusal, then feels its way.
            gain = 1 if self._pushed_back_at is None else max(1 / self._width, 0.05)
            self._width = min(self._most, self._width + gain)

    def pushed_back(self, sent_at: float, pause_seconds: float = 0) -> None:
        """Everyone waits out the pause. Calls that were already on their way do not narrow it again."""
        now = time.monotonic()
        if pause_seconds:
            self._refused_since = self._refused_since or now
            self._resume_at = max(self._resume_at, now + pause_seconds)
        if self._pushed_back_at is None or sent_at > self._pushed_back_at:
            self._pushed_back_at = now
            self._width = max(1, min(self._width, self._running) / 2)

    async def _enter(self) -> None:
        again = False
        while True:
            turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
            (self._waiting.appendleft if again else self._waiting.append)(turn)
            self._admit()
            try:
                await turn
            except asyncio.CancelledError:
                self._running -= not turn.cancelled()
                self._admit()
                raise
            if (pause := self._resume_at - time.monotonic()) <= 0:
                return
            try:
                await asyncio.sleep(pause)
            finally:
                self._running -= 1
            again = True

    def _admit(self) -> None:
        while self._waiting and self._running < int(self._width):
            if not (turn := self._waiting.popleft()).cancelled():
                self._running += 1
                self._admitted_at = time.monotonic()
                turn.set_result(None)
        if self._waiting and not self._stall_timer:
            self._stall_timer = asyncio.get_running_loop().call_later(STALL_SECONDS, self._widen_if_stalled)

    def _widen_if_stalled(self) -> None:
        """Calls that hang may hold every turn. One more goes, and if it is answered, so do others."""
        self._stall_timer = None
        idle = time.monotonic() - max(self._admitted_at, self._resume_at)
        if idle >= max(STALL_SECONDS, SLOWDOWN * (self._typical_seconds or 0)):
            self._width = min(self._most, max(self._width, self._running) + 1)
        self._admit()
