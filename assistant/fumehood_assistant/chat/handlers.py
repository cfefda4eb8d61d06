"""What `fumehood chat` asks of the zone."""

from fumehood_assistant.chat import threads
from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.chat import (
    Converse,
    Decide,
    ListThreads,
    ReadThread,
    ResetThread,
    ThreadInfo,
    Turn,
)
from fumehood_core.lean_imports import lean_imports

with lean_imports():
    from fumehood_assistant.chat.conversation import Events, converse, decide


def _converse(zone: Zone, request: Converse) -> Events:
    return converse(Context(zone, request.caller, request.thread_id), request.message, request.assistant)


def _decide(zone: Zone, request: Decide) -> Events:
    return decide(Context(zone, request.caller, request.thread_id), request.decisions)


async def _read(zone: Zone, request: ReadThread) -> Turn | None:
    try:
        return await threads.read_thread(Context(zone, request.caller, request.thread_id))
    except Refusal as refusal:
        if refusal.status != 404:
            raise
        return None


async def _reset(zone: Zone, request: ResetThread) -> None:
    await threads.reset(Context(zone, request.caller, request.thread_id))


async def _list(zone: Zone, request: ListThreads) -> list[ThreadInfo]:
    return await threads.list_threads(Context(zone, request.caller))


HANDLERS = {Converse: _converse, Decide: _decide, ReadThread: _read, ResetThread: _reset, ListThreads: _list}
