"""Grades an output folder against a suite. Plain code, so the same input gives the same verdict."""

from collections.abc import Iterator

from fumehood_core.evaluation import Check, GradingJob, ItemVerdict, Verdict
from fumehood_core.output import OutputFolder
from fumehood_core.records import Record
from fumehood_eval.comparison import compare
from fumehood_eval.fields import NO_SUCH_VALUE, field_of
from fumehood_eval.inventory import Inventory
from fumehood_eval.item import Grader
from fumehood_eval.scores import accuracy, field_scores
from fumehood_eval.spelling import spelling_of
from fumehood_eval.values import Matcher


def grade_suite(job: GradingJob, output: OutputFolder) -> Verdict:
    suite, summary = job.suite, output.summary()
    matcher = Matcher(job.rules, spelling_of(suite, job.rules.date_order))
    inventory = Inventory(output, job.input_hashes)
    grader = Grader(matcher, summary, inventory.field_names)

    items, corrected = [], 0
    for item_id, expectation in sorted(suite.expectations.items()):
        if not (record := output.record(item_id)):
            item = grader.without_record(item_id, expectation, inventory.why_missing(item_id))
        elif reason := inventory.why_stale(record):
            item = grader.without_record(item_id, expectation, reason)
        else:
            item = grader.grade(record, expectation)
            corrected += 0 if job.rules.uncorrected else _corrected_values(record, item)
        for mistake in suite.mistakes.get(item_id, ()):
            item.failures.insert(0, Check("expectation", False, note=mistake))
            item.passed = False
        items.append(item)

    scores = field_scores(items)
    share = accuracy(scores)
    problems = [*_suite_problems(job, items, grader.unknown_fields), *_accuracy_problems(job, share)]
    if summary is None:
        problems.append("The output has no run.json. Run `fumehood run` first.")
    is_good_enough = _has_only_wrong_values if job.rules.min_accuracy is not None else _has_passed
    return Verdict(
        passed=not problems and all(map(is_good_enough, items)),
        problems=problems,
        run_id=summary.run_id if summary else None,
        records_digest=output.records_digest(),
        mock=bool(summary and summary.mock),
        accuracy=share,
        corrected=corrected,
        rules=job.rules,
        fields=scores,
        items=items,
        unscored=[item_id for item_id in inventory.listed if item_id not in suite.expectations],
        comparison=compare(output, job.compare, suite, matcher, items, inventory) if job.compare else None,
    )


def _has_passed(item: ItemVerdict) -> bool:
    return item.passed


def _has_only_wrong_values(item: ItemVerdict) -> bool:
    """An item that is under review, or failed, is already paid for by the fields that it gets wrong."""
    return all(check.name == "status" and check.expected == "ok" and item.fields for check in item.failures)


def _corrected_values(record: Record, item: ItemVerdict) -> int:
    if not record.overruled:
        return 0
    return sum(check.passed and check.name.partition(".")[0] in record.overruled for check in item.fields)


def _suite_problems(job: GradingJob, items: list[ItemVerdict], unknown: dict[str, str]) -> Iterator[str]:
    if not items:
        yield "The suite is empty, so it proves nothing. Add expectations, or draft them with --init."
    checks = [check for item in items for check in item.fields]
    met = {field_of(check.name) for check in checks if check.note != NO_SUCH_VALUE}
    parents = {name.rsplit(".", depth)[0] for name in met for depth in range(name.count(".") + 1)}
    for field, hint in {field_of(path): hint for path, hint in unknown.items()}.items():
        if field not in parents:
            yield f"No record has the field `{field}`.{hint}"
    expected = {field_of(check.name) for check in checks}
    for field in job.rules.field_tolerances:
        if items and not {field, f"{field}.amount"} & expected:
            yield f"--tolerance names `{field}`, which no expectation has."


def _accuracy_problems(job: GradingJob, share: float | None) -> Iterator[str]:
    least = job.rules.min_accuracy
    if least is not None and share is None:
        yield "--min-accuracy measures the fields under `result`, and the suite expects none."
    elif least is not None and share is not None and share < least:
        yield f"Accuracy is {share:.2%}, below the {least:.2%} that --min-accuracy asks for."
