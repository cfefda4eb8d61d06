"""What one process of the assistant zone holds, for all its callers."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any, TypeVar

from fumehood_core import wiring
from fumehood_core.assistant.channel import Channel
from fumehood_core.assistant.plan import AssistantPlan

if TYPE_CHECKING:
    from psycopg import AsyncConnection
    from psycopg_pool import AsyncConnectionPool

Part = TypeVar("Part")
CONNECTIONS = 8

AREAS = {
    "plan": __name__,
    "searching": "fumehood_assistant.search.handlers",
    "answering": "fumehood_assistant.answers.handlers",
    "remembering": "fumehood_assistant.memory.handlers",
    "chat": "fumehood_assistant.chat.handlers",
    "serving": "fumehood_assistant.api.handlers",
}


class Zone(AsyncExitStack):
    plan: AssistantPlan

    def __init__(self, environment: Mapping[str, str]) -> None:
        super().__init__()
        self.gateway_address = environment[wiring.GATEWAY]
        self.database_url = environment[wiring.ASSISTANT_URL]
        self.host = Channel(AREAS, self)
        self._parts: dict[object, asyncio.Future[Any]] = {}

    async def part(self, make: Callable[["Zone"], Awaitable[Part]]) -> Part:
        """Makes a shared part at its first use. One that failed is tried again at the next."""
        if make not in self._parts:
            self._parts[make] = asyncio.ensure_future(make(self))
        try:
            made: Part = await asyncio.shield(self._parts[make])
        except Exception:
            self._parts.pop(make, None)
            raise
        return made

    async def database(self) -> "AsyncConnectionPool[AsyncConnection[Any]]":
        """Its connections commit each statement, outside a `transaction()`."""
        return await self.part(open_pool)


async def open_pool(zone: Zone, size: int = CONNECTIONS) -> "AsyncConnectionPool[AsyncConnection[Any]]":
    from psycopg_pool import AsyncConnectionPool

    async def check(connection: "AsyncConnection[Any]") -> None:
        """After a restart of Postgres all are dead, and the pool would pause ever longer between them."""
        try:
            await AsyncConnectionPool.check_connection(connection)
        except Exception:
            await pool.drain()
            raise

    pool: AsyncConnectionPool[AsyncConnection[Any]] = AsyncConnectionPool(
        zone.database_url,
        min_size=1,
        max_size=size,
        kwargs={"autocommit": True, "options": "-c search_path=chat"},  # LangGraph's saver names no schema
        timeout=10,
        reconnect_timeout=2,  # else the pauses between attempts grow to minutes
        check=check,
        open=False,
    )
    return await zone.enter_async_context(pool)


async def _take_plan(zone: Zone, plan: AssistantPlan) -> None:
    zone.plan = plan


HANDLERS = {AssistantPlan: _take_plan}
