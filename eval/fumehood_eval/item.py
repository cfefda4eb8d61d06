"""Grades one record against its expectation."""

from collections.abc import Collection, Iterator
from typing import Any

from fumehood_core.evaluation import Check, Expectation, ItemVerdict
from fumehood_core.journeys import Journeys
from fumehood_core.kinds import SANDBOX_SERVER
from fumehood_core.records import Record, RunSummary
from fumehood_core.rows import MANY, results_of
from fumehood_eval.fields import FieldChecker
from fumehood_eval.values import Matcher


class Grader:
    """Grades the records of one run."""

    def __init__(self, matcher: Matcher, summary: RunSummary | None, field_names: Collection[str]) -> None:
        self._field_names = field_names
        self._matcher = matcher
        self._specialists = summary.specialists if summary else {}
        self._journeys = Journeys(summary) if summary else None
        self.unknown_fields: dict[str, str] = {}
        """Expected fields that some result lacks, each with a hint."""

    def grade(self, record: Record, expectation: Expectation) -> ItemVerdict:
        checker = FieldChecker(self._matcher, self._field_names)
        fields = checker.checks(expectation.result, self._result(record, expectation))
        self.unknown_fields |= checker.unknown
        failures = [
            *(Check("expectation", False, note=mistake) for mistake in checker.mistakes),
            *_outcome_failures(record, expectation),
            *self._summary_failures(record.summary, expectation),
            *self._tool_failures(record),
        ]
        passed = not failures and all(check.passed for check in fields)
        return ItemVerdict(record.id, passed, fields, failures, record.trace_id)

    def without_record(self, item_id: str, expectation: Expectation, reason: str) -> ItemVerdict:
        fields = FieldChecker(self._matcher, self._field_names).checks(expectation.result, None)
        return ItemVerdict(item_id, False, fields, [Check("record", False, note=reason)])

    def _result(self, record: Record, expectation: Expectation) -> dict[str, Any] | None:
        if self._matcher.rules.uncorrected and record.overruled:
            record = record.model_copy(update={"result": (record.result or {}) | record.overruled})
        if not record.result or not isinstance(record.result.get(MANY), list):
            return record.result
        # As in results.csv, each row also has the fields that stand beside the rows.
        rows = [row for number, row in results_of(record) if number]
        only_row = rows[0] if len(rows) == 1 and MANY not in expectation.result else {}
        return record.result | only_row | {MANY: rows or record.result[MANY]}

    def _summary_failures(self, summary: str | None, expectation: Expectation) -> Iterator[Check]:
        folded = self._matcher.folded
        for phrase in expectation.summary_contains:
            if folded(phrase) not in folded(summary or ""):
                yield Check("summary", False, phrase, summary, "The summary lacks this.")
        for phrase in expectation.summary_excludes:
            if folded(phrase) in folded(summary or ""):
                yield Check("summary", False, f"not {phrase}", summary, "The summary must not hold this.")

    def _tool_failures(self, record: Record) -> Iterator[Check]:
        if (
            not record.specialist
            or not self._journeys
            or not self._specialists
            or record.status not in ("ok", "review")
        ):
            return
        if record.specialist not in self._specialists:
            note = f"The specialist `{record.specialist}` was not in the last run. Run all items again."
            yield Check("tools", False, note=note)
            return
        way = self._journeys.taken(record) or [record.specialist]
        for name, called in zip(reversed(way), reversed(_calls_by_specialist(record)), strict=False):
            own = self._specialists[name]
            if not called <= set(own.tools):
                note = f"`{name}` called a tool that is not its own."
                yield Check("tools", False, own.tools, sorted(called), note)
            elif own.type == "blind" and not called:
                yield Check("tools", False, own.tools, [], f"`{name}` answered without calling its tool.")


def _calls_by_specialist(record: Record) -> list[set[str]]:
    """Each specialist's turns begin with its system prompt."""
    calls: list[set[str]] = [set()]
    for number, turn in enumerate(record.transcript):
        if number and turn.role == "system":
            calls.append(set())
        calls[-1].update(tool.removeprefix(f"{SANDBOX_SERVER}-") for tool in turn.tool_calls)
    return calls


def _outcome_failures(record: Record, expectation: Expectation) -> Iterator[Check]:
    if record.status != expectation.status:
        note = record.error.message if record.error else None
        yield Check("status", False, expectation.status, record.status, note)
    if expectation.kind and record.kind != expectation.kind:
        yield Check("kind", False, expectation.kind, record.kind)
