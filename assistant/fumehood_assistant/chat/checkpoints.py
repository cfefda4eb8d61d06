"""Where LangGraph keeps a thread between steps."""

from typing import Any

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from fumehood_assistant.zone import Zone

SERIALISER = JsonPlusSerializer(pickle_fallback=False, allowed_msgpack_modules=None)
"""By default it would import and call whatever class a row names. None allows only LangGraph's safe types."""


async def saver(zone: Zone) -> AsyncPostgresSaver:
    pool: Any = await zone.database()
    return AsyncPostgresSaver(pool, serde=SERIALISER)
