"""The three ways into a conversation. Each yields events and ends in a `Turn`."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langgraph.types import Command

from fumehood_assistant import guard, tracing
from fumehood_assistant.chat import actions
from fumehood_assistant.chat.addressing import address, known_name, mentioned
from fumehood_assistant.chat.checkpoints import no_later_writes, saver
from fumehood_assistant.chat.gate import audit_call
from fumehood_assistant.chat.graph import durable_graph, stateless_graph
from fumehood_assistant.chat.mending import mend
from fumehood_assistant.chat.metering import Meter
from fumehood_assistant.chat.sitting import Emit, Sitting
from fumehood_assistant.chat.state import taking_over
from fumehood_assistant.chat.threads import Thread, hold_thread, roster_of
from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.memory.store import remember
from fumehood_core.assistant.chat import Approval, Event, Turn, Utterance
from fumehood_core.strings import storable

Events = AsyncGenerator[Event, None]


def converse(context: Context, message: str, assistant: str | None = None) -> Events:
    """With no `context.thread_id`, it starts a thread. Approvals that were waiting are withdrawn."""

    async def turn(emit: Emit) -> Turn:
        named, question = address(roster_of(context), storable(message), assistant)
        await guard.admit(context, question)
        async with hold_thread(context, create=True) as thread:
            sitting, history = Sitting(thread.context, thread, emit), await thread.history()
            mended = await mend(sitting, thread, history)
            asked = Utterance(role="user", content=guard.outgoing(context, storable(message)))
            await thread.record(asked, named or thread.assistant)
            opening = _opening([*mended, HumanMessage(question)], question, thread.assistant)
            return await _go_on(sitting, thread, opening, [*history, asked])

    return _relay(turn)


def decide(context: Context, decisions: dict[str, bool]) -> Events:
    """Answers some or all of the thread's approvals. The others go on waiting."""

    async def turn(emit: Emit) -> Turn:
        async with hold_thread(context) as thread:
            sitting = Sitting(context, thread, emit)
            calls = await actions.waiting_calls(thread, list(decisions))
            if any(call.assistant not in sitting.assistants for call in calls):
                raise Refusal(409, "assistant_gone", "The assistant that asked is gone. Send a new message.")
            for call in calls:
                await audit_call(sitting, "approved" if decisions[call.id] else "denied", call)
            interrupts = await actions.stop_waiting(thread, list(decisions))
            answers = {
                interrupt: {"id": id, "approved": decisions[id]} for id, interrupt in interrupts.items()
            }
            return await _go_on(sitting, thread, Command(resume=answers), await thread.history())

    return _relay(turn)


def complete(
    context: Context, assistant: str, messages: list[Utterance], system: str | None = None
) -> Events:
    """Keeps no thread and no memory. `system` adds to the assistant's prompt."""

    async def turn(emit: Emit) -> Turn:
        name = known_name(roster_of(context), assistant)
        asked = [storable(said.content) for said in messages if said.role == "user"]
        if not asked:
            raise Refusal(422, "empty_message", "There is no message from the user.")
        name = mentioned(roster_of(context), asked[-1]) or name
        sitting = Sitting(context, None, emit, storable(system or ""))
        await guard.admit(context, "\n".join([sitting.system or "", *asked]))
        shapes: dict[str, Any] = {"user": HumanMessage, "assistant": AIMessage}
        opening = _opening([shapes[said.role](storable(said.content)) for said in messages], asked[-1], name)
        return (await _run(sitting, await context.zone.part(stateless_graph), opening, []))[0]

    return _relay(turn)


def _opening(messages: list[AnyMessage], question: str, assistant: str) -> dict[str, Any]:
    return {"messages": messages, "question": question, "handoffs": 0, **taking_over(assistant)}


async def _go_on(sitting: Sitting, thread: Thread, input: object, history: list[Utterance]) -> Turn:
    context, key = sitting.context, str(thread.key)
    graph = await context.zone.part(durable_graph)
    async with no_later_writes():
        turn, state = await _run(sitting, graph, input, history, durability="sync")
    await thread.record(
        Utterance(role="assistant", content=turn.response, assistant=turn.assistant), turn.assistant
    )
    if interrupts := state.get("__interrupt__"):
        for interrupt in interrupts:
            if await actions.wait(thread, call := Approval(**interrupt.value), interrupt.id):
                await audit_call(sitting, "approval_requested", call)
        return turn.model_copy(update={"approvals": await thread.approvals()})
    await thread.forget_actions()
    await (await context.zone.part(saver)).aprune([key])  # or each step's copy of the messages would stay
    if (assistant := sitting.assistants[turn.assistant]).memory:
        exchange = state["question"], turn.response
        await remember(
            context, assistant.memory, assistant.helper_model, *exchange, untrusted=thread.untrusted
        )
    return turn


async def _run(
    sitting: Sitting, graph: Any, input: object, history: list[Utterance], **options: Any
) -> tuple[Turn, dict[str, Any]]:
    context, meter = sitting.context, Meter()
    config = {"callbacks": [meter], "configurable": {"thread_id": sitting.thread and str(sitting.thread.key)}}
    with await tracing.span(context, "turn", "agent", root=True) as span:
        state = await graph.ainvoke(input, config, context=sitting, **options)
        status = "waiting" if "__interrupt__" in state else "answered"
        span.attributes |= {"id": context.thread_id, "assistant": state["assistant"], "status": status}
    answer = Utterance(role="assistant", content=sitting.finish(), assistant=state["assistant"])
    turn = Turn(
        response=answer.content,
        thread_id=context.thread_id or "",
        history=[*history, answer] if answer.content else history,
        assistant=state["assistant"],
        input_tokens=meter.input_tokens,
        output_tokens=meter.output_tokens,
    )
    return turn, state


async def _relay(turn: Callable[[Emit], Coroutine[None, None, Turn]]) -> Events:
    """The turn is a task of its own, so a slow reader holds no lock. A reader that leaves stops it."""
    events: asyncio.Queue[Event | None] = asyncio.Queue()
    task = asyncio.create_task(turn(events.put_nowait))
    task.add_done_callback(lambda _: events.put_nowait(None))
    try:
        while event := await events.get():
            yield event
        yield task.result()
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
