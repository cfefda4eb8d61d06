"""Conversations and their threads."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from fastapi import APIRouter

from fumehood_assistant.api.bodies import Decide, InThread, Say
from fumehood_assistant.api.gate import Visit, Visitor
from fumehood_assistant.chat import conversation, threads
from fumehood_core.assistant.chat import Event, ThreadInfo, Turn

router = APIRouter(tags=["chat"])


def events_for(visit: Visit, body: Say | Decide) -> AsyncGenerator[Event, None]:
    context = visit.in_thread(body.thread_id or None)
    if isinstance(body, Decide):
        return conversation.decide(context, body.decisions)
    return conversation.converse(context, body.message, body.assistant)


async def turn_of(events: AsyncGenerator[Event, None]) -> Turn:
    async with aclosing(events):
        [turn] = [event async for event in events if isinstance(event, Turn)]
    return turn


@router.post("/chat")
async def chat(visit: Visitor, body: Say) -> Turn:
    """One turn. If `approvals` is not empty, the thread waits for `/approvals`."""
    return await turn_of(events_for(visit, body))


@router.post("/approvals")
async def answer_approvals(visit: Visitor, body: Decide) -> Turn:
    """Approves or refuses the tool calls that a thread waits on, and goes on with its turn."""
    return await turn_of(events_for(visit, body))


@router.post("/reset")
async def reset(visit: Visitor, body: InThread) -> InThread:
    """Empties one of your threads. Long-term memories stay."""
    await threads.reset(visit.in_thread(body.thread_id))
    return body


@router.get("/threads")
async def list_threads(visit: Visitor) -> list[ThreadInfo]:
    """Yours; for an admin, everyone's in the tenant."""
    return await threads.list_threads(visit.context)


@router.get("/threads/{thread_id}")
async def read_thread(visit: Visitor, thread_id: str) -> Turn:
    """One of your threads, with any approvals that it waits on."""
    return await threads.read_thread(visit.in_thread(thread_id))
