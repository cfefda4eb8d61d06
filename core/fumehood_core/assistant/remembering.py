"""Requests about a user's long-term memories."""

from datetime import datetime
from typing import Literal

from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.channel import Request
from fumehood_core.shapes import Closed

Form = Literal["episodic", "observational"]


class Recollection(Closed):
    id: str
    form: Form
    text: str
    untrusted: bool
    """It was drawn from a thread that held untrusted content."""
    created: datetime


class ListMemories(Request[list[Recollection]]):
    caller: Caller


class EraseMemories(Request[int]):
    caller: Caller
    ids: list[str] | None
    """None erases them all."""
