"""One piece of work for the tool loop: an answer, a draft, or a step of a plan."""

from collections.abc import Sequence
from typing import Any, TypedDict

from langchain.agents.middleware.types import AgentState
from langchain_core.messages import AnyMessage, HumanMessage, ToolMessage

from fumehood_core.assistant.roster import REPLAN, TRANSFER, Assistant


class Job(TypedDict):
    assistant: str
    question: str
    """What memories are recalled by."""
    earlier: list[AnyMessage]
    """What the model reads first. It is kept out of `messages`, which is saved anew at every step."""
    tools: bool
    exits: list[str]
    """Calls that end the job: handoffs, and `replan`."""
    aloud: bool
    """Its last message is the answer, so it is streamed."""


class LoopState(AgentState[Any]):
    job: Job


def open_exits(job: Job, assistant: Assistant) -> list[str]:
    """A job that waited for approval may name a handoff that has since been removed."""
    return [
        name for name in job["exits"] if name == REPLAN or name.removeprefix(TRANSFER) in assistant.handoffs
    ]


def last_asked(messages: Sequence[AnyMessage]) -> int:
    return max(number for number, message in enumerate(messages) if isinstance(message, HumanMessage))


def exit_taken(messages: Sequence[AnyMessage]) -> str | None:
    return next((m.artifact for m in messages if isinstance(m, ToolMessage) and m.artifact), None)
