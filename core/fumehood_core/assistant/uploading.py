"""What the assistant zone asks of the host for an upload.

Each request carries the user's key and names no tenant: the host looks that up for itself.
"""

from typing import Any

from pydantic import Field

from fumehood_core.assistant.channel import Request
from fumehood_core.kinds import Kind
from fumehood_core.records import Doubt, Evidence, Problem, Status
from fumehood_core.shapes import Closed

UPLOAD = "upload"
"""A policy allows or denies it as if it were a tool."""
MOST_UPLOAD_MIB = 90
"""In base64, this fits one line of the channel."""


class Declined(Closed):
    status: int
    code: str
    message: str


class Receipt(Closed):
    """An item's record, less whatever would show that someone else has the same file."""

    id: str
    bytes: int | None
    sha256: str | None
    kind: Kind | None
    media_type: str | None
    status: Status
    specialist: str | None
    result: dict[str, Any] | None
    evidence: dict[str, Evidence]
    summary: str | None
    error: Problem | None
    doubts: list[Doubt]
    indexed: bool = Field(description="False if the index could not be brought up to date.")


class Store(Request[str | Declined]):
    """Replies with the item's ID."""

    key: str = Field(repr=False)
    name: str
    data: bytes = Field(repr=False)


class Process(Request[Receipt | Declined]):
    key: str = Field(repr=False)
    item_id: str
