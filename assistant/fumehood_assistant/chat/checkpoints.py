"""Where LangGraph keeps a thread between steps."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from fumehood_assistant.zone import Zone

SERIALISER = JsonPlusSerializer(pickle_fallback=False, allowed_msgpack_modules=None)
"""By default it would import and call whatever class a row names. None allows only LangGraph's safe types."""


@dataclass
class _Writes:
    begun: list[asyncio.Task[Any]] = field(default_factory=list)
    are_over: bool = False

    async def make(self, write: Callable[..., Coroutine[Any, Any, Any]], *given: Any, **named: Any) -> Any:
        if self.are_over:
            raise asyncio.CancelledError
        self.begun.append(task := asyncio.create_task(write(*given, **named)))
        return await asyncio.shield(task)


_writes: ContextVar[_Writes] = ContextVar("writes")


@asynccontextmanager
async def no_later_writes() -> AsyncIterator[None]:
    """A graph that is stopped leaves its writes running. One could land after a reset, or the next turn."""
    token = _writes.set(writes := _Writes())
    try:
        yield
    finally:
        writes.are_over = True
        _writes.reset(token)
        await asyncio.gather(*writes.begun, return_exceptions=True)


class _Saver(AsyncPostgresSaver):
    async def aput(self, *given: Any, **named: Any) -> Any:
        return await _writes.get(_Writes()).make(super().aput, *given, **named)

    async def aput_writes(self, *given: Any, **named: Any) -> None:
        await _writes.get(_Writes()).make(super().aput_writes, *given, **named)


async def saver(zone: Zone) -> AsyncPostgresSaver:
    pool: Any = await zone.database()
    return _Saver(pool, serde=SERIALISER)
