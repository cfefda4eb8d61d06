"""`plan_execute`: a planner lists steps, and those that need no other's result run at the same time."""

from collections.abc import Iterable
from typing import Any

from langchain_core.messages import AnyMessage, HumanMessage
from langgraph.runtime import Runtime
from langgraph.types import Command, Send
from pydantic import BaseModel, Field

from fumehood_assistant.chat.job import Job
from fumehood_assistant.chat.loop import work
from fumehood_assistant.chat.sitting import Sitting
from fumehood_assistant.chat.state import PlannedStep, State, consult, conversation
from fumehood_assistant.chat.wording import CONCLUDE, DO_STEP, PLAN, memories_note, transcript
from fumehood_assistant.errors import Refusal
from fumehood_assistant.structured import BadReply, read_reply, response_format
from fumehood_core.assistant.roster import Assistant
from fumehood_core.strings import storable


class Task(BaseModel):
    task: str
    needs: list[int] = Field(default_factory=list)


class Plan(BaseModel):
    steps: list[Task]


async def plan(state: State, runtime: Runtime[Sitting]) -> Command[str]:
    sitting = runtime.context
    assistant = sitting.assistants[state["assistant"]]
    steps, done = list(state["steps"]), len(state["steps"])
    for place, task in enumerate((await _tasks(state, sitting, assistant))[: assistant.limits.steps], 1):
        # Only an earlier step can be needed, so no plan can wait on itself.
        needs = [*range(1, done + 1), *sorted({done + need for need in task.needs if 0 < need < place})]
        steps.append(
            PlannedStep(number=str(done + place), task=storable(task.task), needs=[*map(str, needs)])
        )
        sitting.show(assistant.name, "plan", f"{done + place}. {task.task}")
    # A planner with nothing to add is not asked again.
    rounds = state["rounds"] + 1 if len(steps) > done else assistant.limits.replans + 1
    return Command(goto="dispatch", update={"steps": steps, "rounds": rounds})


async def _tasks(state: State, sitting: Sitting, assistant: Assistant) -> list[Task]:
    """With no usable plan there are no steps, and the assistant works as `react` does."""
    tools = [f"- {tool.name}: {tool.description}" for tool in (await sitting.tools(assistant)).values()]
    others = [f"- {name}: {sitting.assistants[name].description}" for name in assistant.handoffs]
    orders = [assistant.prompt, PLAN.format(most=assistant.limits.steps), "\n".join(["Tools:", *tools])]
    orders += ["\n".join(["Other assistants:", *others])] if others else []
    memories = await sitting.memories(assistant, state["question"])
    known = [memories_note(memories)] if memories else []
    known.append(transcript(sitting.context, conversation(state)))
    if state["steps"]:
        known.append(f"These steps are done, and were not enough.{_results(state, state['findings'])}")
    asked = "\n\n".join(orders), "\n\n".join(known)
    try:
        reply = await consult(sitting, assistant.planner_model, *asked, response_format=response_format(Plan))
        return read_reply(Plan, reply).steps
    except (BadReply, Refusal) as error:
        if isinstance(error, Refusal) and error.code not in ("model_rejected", "prompt_too_long"):
            raise
        sitting.show(assistant.name, "notice", "The planner gave no usable plan, so I go on without one.")
        return []


async def dispatch(state: State) -> Command[str]:
    done = state["findings"].keys()
    ready = [step for step in state["steps"] if step["number"] not in done and done >= set(step["needs"])]
    return Command(goto=[Send("step", _assignment(state, step)) for step in ready] or "respond")


def _assignment(state: State, step: PlannedStep) -> dict[str, Any]:
    order = HumanMessage(f"{DO_STEP}\n{step['task']}{_results(state, step['needs'])}")
    job = Job(
        assistant=state["assistant"],
        question=state["question"],
        earlier=[*conversation(state), order],
        tools=True,
        exits=[],
        aloud=False,
    )
    return {"number": step["number"], "job": job}


async def step(state: Any, runtime: Runtime[Sitting]) -> dict[str, Any]:
    return {"findings": {state["number"]: (await work(runtime.context, state["job"]))[-1].text}}


def call_to_conclude(state: State) -> list[AnyMessage]:
    return [HumanMessage(CONCLUDE + _results(state, state["findings"]))] if state["steps"] else []


def _results(state: State, numbers: Iterable[str]) -> str:
    return "".join(
        f"\n\nStep {step['number']}: {step['task']}\nResult: {state['findings'][step['number']]}"
        for step in state["steps"]
        if step["number"] in numbers
    )
