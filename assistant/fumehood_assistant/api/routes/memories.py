"""What the assistants remember of the caller."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from fumehood_assistant.api.gate import Visitor
from fumehood_assistant.errors import Refusal
from fumehood_assistant.memory import store
from fumehood_core.assistant.remembering import Recollection

router = APIRouter(tags=["memories"])


class Erased(BaseModel):
    erased: int


@router.get("/memories")
async def list_memories(visit: Visitor) -> list[Recollection]:
    return await store.list_memories(visit.context)


@router.delete("/memories")
async def erase_memories(visit: Visitor, request: Request) -> Erased:
    """Erases all of yours."""
    if request.query_params or await request.body():  # it was meant to choose some
        raise Refusal(422, "invalid_request", "This erases all memories. For one, use DELETE /memories/ID.")
    return Erased(erased=await store.erase(visit.context, None))


@router.delete("/memories/{memory_id}")
async def erase_memory(visit: Visitor, memory_id: str) -> Erased:
    if not (erased := await store.erase(visit.context, [memory_id])):
        raise Refusal(404, "no_such_memory", "You have no such memory. GET /memories lists yours.")
    return Erased(erased=erased)
