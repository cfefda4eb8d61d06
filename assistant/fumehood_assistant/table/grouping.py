"""Groups rows, and measures each group in exact decimals."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal, localcontext
from functools import cache
from itertools import product
from typing import Any

import pyarrow as pa

from fumehood_assistant.errors import Refusal
from fumehood_assistant.search.filtering import PATHS
from fumehood_assistant.table.counting import note
from fumehood_assistant.table.values import EXACT, is_number, values_of
from fumehood_core.assistant.answering import Grouping, Measure
from fumehood_core.strings import comparable

PLACE = " place"
"""Each row's place before a list's entries became rows. No field can have this name."""

_DATE = re.compile(r"(\d{4})-(\d\d)-\d\d")
_FUNCTIONS: dict[str, Callable[[list[Any]], Any]] = {
    "sum": sum,
    "avg": lambda values: round(Decimal(sum(values)) / len(values), 6),
    "min": lambda values: min(values, key=comparable),
    "max": lambda values: max(values, key=comparable),
    "count": len,
    "count_distinct": lambda values: len(set(map(comparable, values))),
}


def groups_of(
    table: pa.Table, groupings: Sequence[Grouping], notes: list[str]
) -> dict[tuple[Any, ...], list[int]]:
    """The rows under each combination of labels. With no grouping there is one group, even of no rows."""
    if not groupings:
        return {(): list(range(len(table)))}
    groups = defaultdict(list)
    for place, labels in enumerate(zip(*(_labels(table, each, notes) for each in groupings), strict=True)):
        for key in product(*labels):
            groups[key].append(place)
    return groups


def measured(
    table: pa.Table, measure: Measure, groups: list[list[int]], *, per_item: bool, notes: list[str]
) -> list[Any]:
    """`per_item`: the column is the item's, so it counts once however many of its entries are rows."""
    if not (name := measure.field):
        return [len(group) for group in groups]
    values, places = values_of(table, name), table[PLACE].to_pylist()
    if measure.function in ("sum", "avg") and not is_number(table, name) and any(values):
        raise Refusal(400, "bad_query", f"{name} does not hold numbers, so it has no {measure.function}.")
    ids = table["id"].to_pylist()
    lacking = (item_id for item_id, value in zip(ids, values, strict=True) if value is None)
    note(notes, f"Not in {measure.name}, with no {name}", lacking)
    results = []
    with localcontext(EXACT):
        for group in groups:
            once = {places[row]: row for row in group}.values() if per_item else group
            present = [values[row] for row in once if values[row] is not None]
            results.append(
                _FUNCTIONS[measure.function](present) if present or "count" in measure.function else None
            )
    return results


def _labels(table: pa.Table, grouping: Grouping, notes: list[str]) -> list[list[Any]]:
    """For each row, the groups that it falls in."""
    values = values_of(table, grouping.field)
    if grouping.by == "entry":
        labels = [[None] if value is None else str(value).split("; ") for value in values]
    elif grouping.by:
        period = cache(lambda value: _period(value, grouping))
        return [[period(value)] for value in values]
    else:
        labels = [[value] for value in values]
    if grouping.field in PATHS:
        return labels
    usual = _usual_spellings(grouping.field, Counter(label for some in labels for label in some), notes)
    return [list({usual[label]: None for label in some}) for some in labels]


def _period(value: Any, grouping: Grouping) -> str | None:
    if value is None:
        return None
    if not (found := _DATE.match(str(value))):
        raise Refusal(400, "bad_query", f"{grouping.field} does not hold dates, so it has no {grouping.by}.")
    year, month = found.groups()
    periods = {"month": f"{year}-{month}", "quarter": f"{year}-Q{(int(month) + 2) // 3}", "year": year}
    return periods[str(grouping.by)]


def _usual_spellings(field: str, counts: Counter[Any], notes: list[str]) -> dict[Any, Any]:
    """Texts that differ only in case or spacing are one label, spelt as most of them are."""
    spellings = defaultdict(list)
    for label, _ in counts.most_common():
        spellings[comparable(label)].append(label)
    if merged := sum(len(alike) > 1 for alike in spellings.values()):
        notes.append(
            f"Values of {field} whose spellings differ in case or spacing, each taken as one: {merged:,}."
        )
    return {
        label: " ".join(alike[0].split()) if isinstance(label, str) else label
        for alike in spellings.values()
        for label in alike
    }
