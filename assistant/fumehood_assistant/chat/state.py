"""What a thread's checkpoint holds, and what the nodes of its graph share."""

from typing import Annotated, Any, TypedDict

from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage
from langgraph.graph import add_messages

from fumehood_assistant.chat.sitting import Sitting
from fumehood_assistant.chat.wording import summary_note
from fumehood_assistant.models import chat_model
from fumehood_core.assistant.roster import ModelChoice
from fumehood_core.strings import storable


class PlannedStep(TypedDict):
    number: str
    """Unique in the turn."""
    task: str
    needs: list[str]


def _gather(known: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    """Parallel steps each add their own. An empty update starts afresh."""
    return known | new if new else {}


class State(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]
    """The turns since the summary, with their tool calls."""
    summary: str
    # The rest is of one turn.
    question: str
    assistant: str
    handoffs: int
    rounds: int
    """How many critiques or plans this assistant has had."""
    draft: str
    critique: str
    steps: list[PlannedStep]
    findings: Annotated[dict[str, str], _gather]


def taking_over(assistant: str) -> dict[str, Any]:
    return {"assistant": assistant, "rounds": 0, "draft": "", "critique": "", "steps": [], "findings": {}}


def conversation(state: State) -> list[AnyMessage]:
    """As a model sees it. The summary may come from hostile files, so it is no system message."""
    summary = [HumanMessage(summary_note(state["summary"]))] if state.get("summary") else []
    return [*summary, *state["messages"]]


async def consult(sitting: Sitting, choice: ModelChoice, orders: str, text: str, **options: Any) -> str:
    """One call, with no tools."""
    model = await chat_model(sitting.context, choice, **options)
    return storable((await model.ainvoke([SystemMessage(orders), HumanMessage(text)])).text).strip()
