"""What a reader is asked to find, and the rules that its answer must pass."""

from typing import Literal

from fumehood_core.shapes import Closed

FieldType = Literal[
    "string", "number", "integer", "money", "boolean", "date", "choice", "text", "list", "object"
]


class FieldSpec(Closed):
    type: FieldType = "string"
    description: str | None = None
    required: bool = False
    options: list[str] | None = None


class Check(Closed):
    field: str
