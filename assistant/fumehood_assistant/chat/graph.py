"""One graph for every assistant. Its state says whose turn it is, so a thread outlives a change of roster.

prepare -> [plan -> dispatch <-> step] -> respond -> [criticise] -> end
"""

from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from fumehood_assistant import guard
from fumehood_assistant.chat import planning, reflecting
from fumehood_assistant.chat.actions import list_actions
from fumehood_assistant.chat.checkpoints import saver
from fumehood_assistant.chat.job import Job, exit_taken
from fumehood_assistant.chat.loop import work
from fumehood_assistant.chat.preparing import sharpen, summarise
from fumehood_assistant.chat.sitting import Sitting
from fumehood_assistant.chat.state import State, conversation, taking_over
from fumehood_assistant.errors import Refusal
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.roster import REPLAN, TRANSFER, Assistant


async def prepare(state: State, runtime: Runtime[Sitting]) -> Command[str]:
    sitting = runtime.context
    assistant = sitting.assistants[state["assistant"]]
    if sitting.thread:
        await sitting.thread.forget_actions()  # what became of the last turn's is in the checkpoint by now
    update = await summarise(state, sitting, assistant, assistant.limits.thread_tokens)
    if sharper := await sharpen(state, sitting, assistant):
        update["messages"] = [*update.get("messages", []), *sharper]
    return Command(goto=_first_node(assistant), update=update)


async def respond(state: State, runtime: Runtime[Sitting]) -> Command[str]:
    sitting = runtime.context
    assistant = sitting.assistants[state["assistant"]]
    is_draft = assistant.type == "reflect" and state["rounds"] < assistant.limits.revisions
    job = Job(
        assistant=assistant.name,
        question=state["question"],
        earlier=[*conversation(state), *reflecting.call_to_revise(state), *planning.call_to_conclude(state)],
        tools=not state["steps"],
        exits=_exits(state, assistant),
        aloud=not is_draft,
    )
    try:
        *calls, result = await work(sitting, job)
    except Refusal as refusal:
        # The model's window is smaller than `thread_tokens`. Starting over would repeat any action.
        may_retry = (
            refusal.code == "prompt_too_long" and sitting.thread and not await list_actions(sitting.thread)
        )
        if may_retry and (shorter := await summarise(state, sitting, assistant, 0)):
            return Command(goto="respond", update=shorter)
        raise
    taken = exit_taken(calls)
    if taken == REPLAN:
        return Command(goto="plan")
    if taken:
        other = sitting.assistants[taken.removeprefix(TRANSFER)]
        await guard.audit(sitting.context, "handoff", assistant=assistant.name, to=other.name)
        sitting.show(assistant.name, "handoff", other.name)
        passed = {"messages": [*planning.call_to_conclude(state), *calls], "handoffs": state["handoffs"] + 1}
        return Command(goto=_first_node(other), update=passed | taking_over(other.name))
    if is_draft:
        return Command(goto="criticise", update={"messages": calls, "draft": result.text})
    return Command(goto=END, update={"messages": [*calls, result]})


def _first_node(assistant: Assistant) -> str:
    return "plan" if assistant.type == "plan_execute" else "respond"


def _exits(state: State, assistant: Assistant) -> list[str]:
    """What is past its limit is no longer offered."""
    limits = assistant.limits
    handoffs = [TRANSFER + name for name in assistant.handoffs if state["handoffs"] < limits.handoffs]
    return [*handoffs, REPLAN] if state["steps"] and state["rounds"] <= limits.replans else handoffs


def _graph() -> StateGraph[State, Sitting]:
    graph = StateGraph(State, context_schema=Sitting)
    nodes: list[Any] = [
        prepare,
        respond,
        reflecting.criticise,
        planning.plan,
        planning.dispatch,
        planning.step,
    ]
    for node in nodes:
        graph.add_node(node)
    return graph.add_edge(START, "prepare").add_edge("step", "dispatch")


async def durable_graph(zone: Zone) -> Any:
    return _graph().compile(checkpointer=await zone.part(saver))


async def stateless_graph(zone: Zone) -> Any:
    return _graph().compile()
