"""The record that every item ends in, and the totals of a run. These are format 1."""

import builtins
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, field_serializer

from fumehood_core.fields import FieldSpec
from fumehood_core.kinds import Kind
from fumehood_core.parsed import HiddenText
from fumehood_core.pipeline import Blind, Reader, Route
from fumehood_core.shapes import Closed

Status = Literal["ok", "review", "error", "skipped"]
Source = Literal["specialist", "memory"]


class Problem(Closed):
    code: str
    message: str


class Doubt(Closed):
    """One reason for a person to look."""

    field: str | None
    """A path such as `total` or `lines.0.amount`; None where the doubt is about the whole item."""
    code: str
    message: str


class Evidence(Closed):
    """Where a value stands. Offsets count code points of the extracted text."""

    quote: str
    page: int | None
    start: int
    end: int


class Usage(Closed):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            model_calls=self.model_calls + other.model_calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost_usd=round(self.cost_usd + other.cost_usd, 12),
        )


NO_USAGE = Usage()


class Turn(Closed):
    """One turn of a specialist's conversation. A file's text is never part of it."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: list[str] = Field(default_factory=list)
    """The tools that an assistant turn called."""


class Answer(Closed):
    """What one specialist made of some bytes. This is what the memory keeps, so it names no file."""

    status: Status
    result: dict[str, Any] | None = None
    """With `many: true`, `{"rows": [...]}`."""
    evidence: dict[str, Evidence] = Field(default_factory=dict)
    """By path: `total`, `lines.0.amount`, `rows.1.total`."""
    summary: str | None = None
    error: Problem | None = None
    doubts: list[Doubt] = Field(default_factory=list)
    hidden_text: list[HiddenText] = Field(default_factory=list)
    transcript: list[Turn] = Field(default_factory=list)
    usage: Usage = NO_USAGE
    """What it cost when it was made."""
    trace_id: str | None = None


class Correction(Closed):
    """A person's word on some bytes."""

    values: dict[str, Any]
    """Every top-level field that they accepted or changed."""
    changed: list[str]
    by: str
    at: datetime


class Record(Closed):
    format: Literal[1] = 1
    id: str
    bytes: int | None = None
    sha256: str | None = None
    kind: Kind | None = None
    media_type: str | None = None
    parent: str | None = None
    name: str | None = None
    """What the parent calls this member. It comes from the file, so it is only ever text."""
    duplicate_of: str | None = None
    status: Status
    source: Source | None = None
    specialist: str | None = None
    model: str | None = None
    recipe: str | None = None
    result: dict[str, Any] | None = None
    evidence: dict[str, Evidence] = Field(default_factory=dict)
    summary: str | None = None
    error: Problem | None = None
    doubts: list[Doubt] = Field(default_factory=list)
    hidden_text: list[HiddenText] = Field(default_factory=list)
    correction: Correction | None = None
    overruled: dict[str, Any] = Field(default_factory=dict)
    """The model's own values, where the correction replaced them."""
    uncorrected: Answer | None = None
    """What the correction set aside, so that it can be undone."""
    usage: Usage = NO_USAGE
    transcript: list[Turn] = Field(default_factory=list)
    trace_id: str | None = None
    """The trace of the run that made the answer."""

    def line(self) -> "builtins.bytes":
        """As `model_dump_json` gives it, without the trip through a string."""
        return self.__pydantic_serializer__.to_json(self)


class SpecialistUsed(Closed):
    type: Literal["blind", "reader"]
    tools: list[str]
    model: str
    recipe: str
    kinds: list[Kind] = []
    fields: dict[str, FieldSpec] = {}
    """A reader's. `review` and `export` need their types, and the pipeline may have changed or gone."""
    many: bool = False
    route: Route | None = None
    then: str | None = None

    @classmethod
    def of(cls, specialist: Blind | Reader, model: str, recipe: str) -> Self:
        declared = {name: value for name, value in specialist if name in cls.model_fields}
        return cls.model_validate({"tools": [], **declared, "model": model, "recipe": recipe})

    @field_serializer("fields")
    def _without_defaults(self, fields: dict[str, FieldSpec]) -> dict[str, Any]:
        return {name: spec.model_dump(exclude_defaults=True) for name, spec in fields.items()}


class RunSummary(Closed):
    """`run.json`, less its `items`: a list of `{id, status}`."""

    format: Literal[1] = 1
    run_id: str
    started: datetime
    seconds: float
    input: str
    complete: bool
    """False where the run was interrupted: the tables then hold what was known."""
    mock: bool
    """Whether any specialist used the fake model."""
    specialists: dict[str, SpecialistUsed]
    total: int
    statuses: dict[Status, int]
    sources: dict[Source, int]
    usage: Usage
    saved_usd: float
    """What the remembered answers cost when they were made."""
    remaining: int = 0
    """New items that `--limit` left for later."""
    excluded: int = 0
    trace_id: str | None = None
    """The run's own trace. Each item has another."""
    spans_delivered: int = 0
    """To Langfuse."""
    spans_undelivered: int = 0
