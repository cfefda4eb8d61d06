"""One connection that outlives a restart of Postgres."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import psycopg

from fumehood_core.errors import SetupError

Result = TypeVar("Result")
Cursor = psycopg.AsyncCursor[Any]

PATIENCE_SECONDS = 20


class Link:
    def __init__(self, url: str) -> None:
        self._url = url
        self._connection: psycopg.AsyncConnection[Any] | None = None
        self._turn = asyncio.Lock()
        self._failing_since: float | None = None

    async def run(self, work: Callable[[Cursor], Awaitable[Result]]) -> Result:
        """`work` may run twice, so it must be safe to repeat."""
        async with self._turn:
            while True:
                try:
                    async with asyncio.timeout(3 * PATIENCE_SECONDS):
                        self._connection = self._connection or await self._connect()
                        result = await work(self._connection.cursor())
                except psycopg.errors.DiskFull as error:
                    raise SetupError(
                        "The memory's disk is full. Free some space, then run again: finished work is kept."
                    ) from error
                except (psycopg.Error, TimeoutError) as error:  # a failover makes it read-only for a moment
                    await self.close()
                    await self._wait_or_give_up(error)
                else:
                    self._failing_since = None
                    return result

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()
            self._connection = None

    async def _connect(self) -> psycopg.AsyncConnection[Any]:
        connection = await psycopg.AsyncConnection.connect(self._url, autocommit=True, connect_timeout=10)
        # A plan prepared while the tables were small would go on scanning them as they grow.
        await connection.execute("set enable_seqscan = off; set jit = off")
        return connection

    async def _wait_or_give_up(self, error: Exception) -> None:
        self._failing_since = self._failing_since or time.monotonic()
        if time.monotonic() - self._failing_since > PATIENCE_SECONDS:
            cause = str(error).partition("\n")[0] or "no reply"
            raise SetupError(
                f"The memory is not answering ({cause}). See `fumehood logs`, then run again: "
                "finished work is kept."
            ) from error
        await asyncio.sleep(0.25)
