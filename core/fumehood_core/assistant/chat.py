"""A conversation's requests and events."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.channel import Request
from fumehood_core.shapes import Closed

LONGEST_MESSAGE = 100_000

StepKind = Literal["tool", "handoff", "plan", "critique", "sharpen", "notice"]


class Utterance(Closed):
    role: Literal["user", "assistant"]
    content: str
    assistant: str | None = None


class Approval(Closed):
    """A tool call that waits for a person. Exactly these arguments will be used."""

    id: str
    assistant: str
    tool: str
    arguments: dict[str, Any]


class Text(Closed):
    """The next piece of the answer."""

    type: Literal["text"] = "text"
    text: str


class Step(Closed):
    """Something to show while waiting."""

    type: Literal["step"] = "step"
    assistant: str
    kind: StepKind
    detail: str


class Turn(Closed):
    """The last event. While `approvals` is not empty, the thread waits."""

    type: Literal["done"] = "done"
    response: str
    thread_id: str
    history: list[Utterance]
    assistant: str
    approvals: list[Approval] = []
    input_tokens: int = 0
    output_tokens: int = 0


Event = Annotated[Text | Step | Turn, Field(discriminator="type")]


class ThreadInfo(Closed):
    thread_id: str
    user: str
    tenant: str
    updated: datetime
    untrusted: bool
    waiting: bool


class Converse(Request[Event]):
    caller: Caller
    thread_id: str
    message: str
    assistant: str | None = None


class Decide(Request[Event]):
    caller: Caller
    thread_id: str
    decisions: dict[str, bool]


class ReadThread(Request[Turn | None]):
    """None if the caller has no such thread."""

    caller: Caller
    thread_id: str


class ResetThread(Request[None]):
    caller: Caller
    thread_id: str


class ListThreads(Request[list[ThreadInfo]]):
    caller: Caller
