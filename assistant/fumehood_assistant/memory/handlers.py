"""Serves `fumehood memories`."""

from fumehood_assistant.context import Context
from fumehood_assistant.memory.store import erase, list_memories
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.remembering import EraseMemories, ListMemories, Recollection


async def _list(zone: Zone, request: ListMemories) -> list[Recollection]:
    return await list_memories(Context(zone, request.caller))


async def _erase(zone: Zone, request: EraseMemories) -> int:
    return await erase(Context(zone, request.caller), request.ids)


HANDLERS = {ListMemories: _list, EraseMemories: _erase}
