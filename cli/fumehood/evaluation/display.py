"""The verdict, as lines for a terminal."""

from collections.abc import Iterator, Sequence

import click

from fumehood.evaluation.wording import percent, reasons, shown
from fumehood.wording import aligned, usd
from fumehood_core.evaluation import VERDICT, Change, Comparison, Score, Verdict
from fumehood_core.terminal import inert

_MOST_LINES = 40


def verdict_lines(verdict: Verdict) -> Iterator[str]:
    yield from _item_lines(verdict)
    yield from _field_lines(verdict)
    if verdict.comparison:
        yield from _comparison_lines(verdict.comparison, verdict.accuracy)
    if verdict.unscored:
        yield f"Unscored, having no expectation: {_some(verdict.unscored)}"
    if verdict.corrected:
        yield f"Right because a person corrected them: {verdict.corrected:,}. See --uncorrected."
    if verdict.mock:
        yield "This run used the fake model, so the scores say nothing about a real one."
    yield from map(inert, verdict.problems)
    passed = sum(item.passed for item in verdict.items)
    word = (
        click.style("PASSED", "green", bold=True)
        if verdict.passed
        else click.style("FAILED", "red", bold=True)
    )
    accuracy = f", field accuracy {percent(verdict.accuracy)}" if verdict.fields else ""
    yield f"{word}: {passed:,} of {len(verdict.items):,} items as expected{accuracy}."


def _item_lines(verdict: Verdict) -> Iterator[str]:
    """A long suite lists only its failures."""
    items = verdict.items if len(verdict.items) <= _MOST_LINES else [i for i in verdict.items if not i.passed]
    rows = []
    for item in items[:_MOST_LINES]:
        first, *others = _capped(reasons(item), 8) or [""]
        word = click.style("pass", "green") if item.passed else click.style("FAIL", "red")
        right = f"{sum(check.passed for check in item.fields)}/{len(item.fields)}" if item.fields else "-"
        rows += [(inert(item.id), word, right, first), *(("", "", "", other) for other in others)]
    yield from _table(("Item", "Verdict", "Fields", "Why"), rows, left_out=len(items) - _MOST_LINES)


def _field_lines(verdict: Verdict) -> Iterator[str]:
    before = verdict.comparison.fields if verdict.comparison else None
    rows = [
        (inert(name), f"{score.right:,}/{score.total:,}", percent(score.share))
        + (() if before is None else (percent(before.get(name, Score()).share),))
        for name, score in verdict.fields.items()
    ]
    yield from _table(("Field", "Right", "Accuracy") + (() if before is None else ("Before",)), rows)


def _comparison_lines(comparison: Comparison, accuracy: float | None) -> Iterator[str]:
    yield from _change_lines("Worse", comparison.worse)
    yield from _change_lines("Better", comparison.better)
    before, after = comparison.cost_before_usd, comparison.cost_after_usd
    yield (
        f"Since run {inert(comparison.run_id)}: "
        f"{len(comparison.better):,} better, {len(comparison.worse):,} worse. "
        f"Accuracy {percent(comparison.accuracy)} -> {percent(accuracy)}. "
        f"Cost {usd(before)} -> {usd(after)} ({'-' if after < before else '+'}{usd(abs(after - before))}), "
        "counting remembered answers."
    )
    if comparison.not_compared:
        yield f"Not compared, being new or changed since then: {_some(comparison.not_compared)}"


def _change_lines(title: str, changes: list[Change]) -> Iterator[str]:
    rows = [
        (inert(change.id), inert(change.name), *map(shown, (change.before, change.after, change.expected)))
        for change in changes[:_MOST_LINES]
    ]
    yield from _table(
        (title, "Check", "Before", "Now", "Expected"), rows, left_out=len(changes) - _MOST_LINES
    )


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], left_out: int = 0) -> Iterator[str]:
    if rows:
        yield from aligned(header, rows)
        if left_out > 0:
            yield f"and {left_out:,} more, in {VERDICT}"
        yield ""


def _some(item_ids: list[str]) -> str:
    return ", ".join(_capped([inert(item_id) for item_id in item_ids], 10))


def _capped(texts: list[str], most: int) -> list[str]:
    return texts if len(texts) <= most else [*texts[:most], f"and {len(texts) - most:,} more"]
