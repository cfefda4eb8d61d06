"""One turn at a time on a thread, across processes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any
from uuid import UUID
from weakref import WeakValueDictionary

from psycopg import AsyncConnection, OperationalError

from fumehood_assistant.errors import Refusal
from fumehood_assistant.zone import Zone

PATIENCE_SECONDS = 60
POLL_SECONDS = 0.05


class ThreadLocks:
    """Advisory locks, all on one connection outside the pool. They end with it, and so with the process."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._connection: AsyncConnection[Any] | None = None
        self._connection_in_use = asyncio.Lock()
        # Postgres would give a connection the same lock twice, so this process's turns queue here first.
        self._queues: WeakValueDictionary[UUID, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(self, key: UUID) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await held.enter_async_context(self._queues.setdefault(key, asyncio.Lock()))
                    held.push_async_callback(self._release, key)  # first: a cancelled attempt may yet succeed
                    while not await asyncio.shield(self._call("pg_try_advisory_lock", key)):
                        await asyncio.sleep(POLL_SECONDS)
            except TimeoutError:
                busy = "This thread is still busy with another message. Try again when that is answered."
                raise Refusal(409, "thread_busy", busy) from None
            yield

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()

    async def _release(self, key: UUID) -> None:
        with suppress(OperationalError):  # the lock went with the connection
            await asyncio.shield(self._call("pg_advisory_unlock", key))

    async def _call(self, function: str, key: UUID) -> bool:
        query = f"select {function}({key.int >> 65})".encode()
        async with self._connection_in_use:
            if self._connection:
                with suppress(OperationalError):  # Postgres may have restarted since the last turn
                    return await (await self._connection.execute(query)).fetchone() == (True,)
            await self.close()
            self._connection = await AsyncConnection.connect(self._url, autocommit=True)
            return await (await self._connection.execute(query)).fetchone() == (True,)


async def thread_locks(zone: Zone) -> ThreadLocks:
    locks = ThreadLocks(zone.database_url)
    zone.push_async_callback(locks.close)
    return locks
