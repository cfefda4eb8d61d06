"""What the host hands the grader, and the verdict that comes back as `report/evaluation.json`."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from fumehood_core.kinds import Kind
from fumehood_core.records import Status
from fumehood_core.shapes import Closed

VERDICT = "evaluation.json"

DateOrder = Literal["dmy", "mdy"]
TextRule = Literal["exact", "normal", "loose"]


class Expectation(Closed):
    status: Status = "ok"
    kind: Kind | None = None
    result: dict[str, Any] = Field(default_factory=dict)
    summary_contains: tuple[str, ...] = ()
    summary_excludes: tuple[str, ...] = ()


class Suite(Closed):
    expectations: dict[str, Expectation]
    mistakes: dict[str, list[str]] = {}
    """What is wrong with an item's expectation, such as a misspelt key. That item fails."""
    semicolons: bool = False
    """From a CSV file with semicolons, where a point may well be a thousands mark."""


class Tolerance(Closed):
    amount: float = Field(0, ge=0, allow_inf_nan=False)
    percent: bool = False


class Rules(Closed):
    tolerance: Tolerance = Tolerance()
    field_tolerances: dict[str, Tolerance] = {}
    text: TextRule = "normal"
    date_order: DateOrder | None = None
    uncorrected: bool = False
    """Score what the model said, even where a person has corrected it."""
    min_accuracy: float | None = None


class GradingJob(Closed):
    suite: Suite
    rules: Rules = Rules()
    input_hashes: dict[str, str]
    """Of the input files as they are now, which the grader cannot see."""
    compare: str | None = None


# A large suite has hundreds of thousands of the next few, so they are light dataclasses.
@dataclass(slots=True)
class Check:
    name: str
    """A field's path, such as `lines.0.amount`; or `status`, `kind`, `summary`, `tools`, `record`."""
    passed: bool
    expected: Any = None
    actual: Any = None
    note: str | None = None


@dataclass(slots=True)
class ItemVerdict:
    id: str
    passed: bool
    fields: list[Check]
    failures: list[Check]
    """The failed checks that are not of a field."""
    trace_id: str | None = None

    def failed_checks(self) -> list[Check]:
        return self.failures + [check for check in self.fields if not check.passed]


@dataclass(slots=True)
class Change:
    id: str
    name: str
    expected: Any
    before: Any
    after: Any


@dataclass(slots=True)
class Score:
    right: int = 0
    total: int = 0

    @property
    def share(self) -> float | None:
        return self.right / self.total if self.total else None


class Comparison(Closed):
    """The earlier run, graded by the same expectations. A cost includes what the memory saved."""

    run_id: str
    accuracy: float | None
    fields: dict[str, Score]
    cost_before_usd: float
    cost_after_usd: float
    better: list[Change]
    worse: list[Change]
    not_compared: list[str]
    """Items that the earlier run did not have, or had with other bytes."""


class Verdict(Closed):
    format: Literal[1] = 1
    passed: bool
    problems: list[str]
    """What fails the suite as a whole."""
    run_id: str | None
    records_digest: str | None
    """Of results.jsonl as it was graded."""
    mock: bool
    accuracy: float | None
    """The share of expected field values that are right."""
    corrected: int
    """How many of the right values a person put there."""
    rules: Rules
    fields: dict[str, Score]
    items: list[ItemVerdict]
    unscored: list[str]
    comparison: Comparison | None = None
