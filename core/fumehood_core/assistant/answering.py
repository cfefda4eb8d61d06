"""Questions over the files, and queries over their table."""

from typing import Any, Literal

from pydantic import Field, model_validator

from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.channel import Request
from fumehood_core.assistant.conditions import Condition
from fumehood_core.assistant.searching import LONGEST_QUERY
from fumehood_core.shapes import Closed

Cell = str | int | bool | None
"""A decimal is a string of digits, so that it stays exact."""
LeftOut = Literal["review", "error", "skipped", "duplicates"]


class Measure(Closed):
    function: Literal["sum", "count", "count_distinct", "avg", "min", "max"]
    field: str | None = Field(None, description="A column. With count, null counts the rows.")

    @property
    def name(self) -> str:
        return f"{self.function}({self.field})" if self.field else self.function


class Grouping(Closed):
    field: str
    by: Literal["month", "quarter", "year", "entry"] | None = Field(
        None, description='A period for a date; "entry" for a list joined by "; "; null for the value itself.'
    )

    @property
    def name(self) -> str:
        return f"{self.by}({self.field})" if self.by else self.field


class Ordering(Closed):
    column: str = Field(description="A column, or a measure such as sum(total).")
    descending: bool = False


class TableQuery(Closed):
    where: list[Condition] = Field(default_factory=list, max_length=20, description="All must hold.")
    group_by: list[Grouping] = Field(default_factory=list, max_length=4)
    measures: list[Measure] = Field(default_factory=list, max_length=10)
    select: list[str] = Field(
        default_factory=list, max_length=30, description="Columns to list. Not with measures or group_by."
    )
    order_by: Ordering | None = None
    limit: int | None = Field(None, ge=1, description="The most rows to return.")
    include: list[LeftOut] = Field(
        default_factory=list, description="Rows to count besides those that are ok and not a copy."
    )

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        return (
            {key: value for key, value in given.items() if value is not None}
            if isinstance(given, dict)
            else given
        )


class TableResult(Closed):
    query: TableQuery
    columns: list[str]
    rows: list[list[Cell]]
    total_rows: int
    """Before the limit."""
    files: list[str]
    """The first of those that were counted."""
    total_files: int
    notes: list[str]
    """What was left out, merged or cut."""


class Question(Closed):
    text: str = Field(min_length=1, max_length=LONGEST_QUERY)
    where: list[Condition] = []
    """Bounds the search and the table alike."""


class Citation(Closed):
    """All of it comes from the index, and none from the model."""

    id: str
    page: int | None
    quote: str


class Answer(Closed):
    outcome: Literal["answered", "not_in_files", "unverified"]
    """`unverified`: the model gave nothing that code could confirm."""
    answer: str
    """Each statement ends in the numbers of its citations, counted from 1, as in `[1]`."""
    citations: list[Citation] = []
    table: TableResult | None = None
    withheld: int = 0
    """How many parts of the model's reply failed the checks."""


class Ask(Request[Answer]):
    caller: Caller
    question: Question
