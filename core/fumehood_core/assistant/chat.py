"""A conversation's requests and events."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from fumehood_core.shapes import Closed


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
    kind: Literal["tool", "handoff", "plan", "critique"]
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
