"""Grades an earlier run by the same expectations, and lists what differs."""

from collections.abc import Iterator

from fumehood_core.errors import SetupError
from fumehood_core.evaluation import Change, Check, Comparison, ItemVerdict, Suite
from fumehood_core.output import OutputFolder
from fumehood_core.records import RunSummary
from fumehood_eval.inventory import Inventory
from fumehood_eval.item import Grader
from fumehood_eval.scores import accuracy, field_scores
from fumehood_eval.values import Matcher


def compare(
    output: OutputFolder,
    run_id: str,
    suite: Suite,
    matcher: Matcher,
    items: list[ItemVerdict],
    now: Inventory,
) -> Comparison:
    earlier, latest = output.summary(run_id), output.summary()
    if not earlier or not latest:
        raise SetupError(f"There is no run {run_id} to compare with. `fumehood runs` lists them.")
    grader = Grader(matcher, earlier, now.field_names)
    before = {
        record.id: grader.grade(record, suite.expectations[record.id])
        for record in output.records(run_id)
        if record.id in suite.expectations and now.listed.get(record.id, (record.sha256,))[0] == record.sha256
    }
    changes = [change for item in items if item.id in before for change in _changes(before[item.id], item)]
    scores = field_scores(before.values())
    return Comparison(
        run_id=run_id,
        accuracy=accuracy(scores),
        fields=scores,
        cost_before_usd=_full_cost(earlier),
        cost_after_usd=_full_cost(latest),
        better=[change for is_better, change in changes if is_better],
        worse=[change for is_better, change in changes if not is_better],
        not_compared=[item.id for item in items if item.id not in before],
    )


def _full_cost(summary: RunSummary) -> float:
    """What the answers cost to make. Otherwise any remembered run would look cheaper."""
    return summary.usage.cost_usd + summary.saved_usd


def _changes(before: ItemVerdict, after: ItemVerdict) -> Iterator[tuple[bool, Change]]:
    for old_checks, new_checks in ((before.failures, after.failures), (before.fields, after.fields)):
        old, new = _by_name(old_checks), _by_name(new_checks)
        for name, either in (old | new).items():
            # A check that is not listed passed.
            as_expected = Check(name, True, actual=either.expected)
            was, now = old.get(name, as_expected), new.get(name, as_expected)
            # A wrong value that is no longer flagged is no gain.
            if name == "status" and now.passed and not all(check.passed for check in after.fields):
                continue
            if was.passed != now.passed:
                yield now.passed, Change(after.id, name, either.expected, was.actual, now.actual)


def _by_name(checks: list[Check]) -> dict[str, Check]:
    return {check.name: check for check in checks if check.name != "expectation"}
