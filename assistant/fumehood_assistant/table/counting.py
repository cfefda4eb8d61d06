"""Decides which rows count, and says which do not."""

from collections.abc import Iterable, Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from fumehood_assistant.search.filtering import matching
from fumehood_assistant.search.rows import own_column
from fumehood_core.assistant.answering import TableQuery
from fumehood_core.assistant.conditions import Condition
from fumehood_core.strings import first_few

_NAMED = 5
_MOCK = "mock-model"
_EMPTY_MEANS_NONE = ("duplicate_of", "parent", "error", "corrected", "row", "member_name")
_STATUSES = {"review": "under review", "error": "in error", "skipped": "skipped or not yet run"}


def counted(table: pa.Table, query: TableQuery, notes: list[str]) -> pa.Table:
    """A query about statuses or copies is left to say for itself which it wants."""
    about = {test.field for test in query.where} | {each.field for each in query.group_by}
    for status, wording in _STATUSES.items():
        has_it = pc.equal(table["status"], status)
        if status in query.include or "status" in about:
            note(notes, f"Counted though {wording}", table.filter(has_it)["id"].to_pylist())
        else:
            note(notes, f"Left out, {wording}", table.filter(has_it)["id"].to_pylist())
            table = table.filter(pc.invert(has_it))
    is_copy = _copies(table)
    if "duplicates" in query.include or "duplicate_of" in about:
        note(notes, "Counted though a copy of another", table.filter(is_copy)["id"].to_pylist())
        return table
    note(notes, "Left out, a copy of a file that is counted", table.filter(is_copy)["id"].to_pylist())
    return table.filter(pc.invert(is_copy))


def files_counted(table: pa.Table, query: TableQuery, notes: list[str]) -> list[str]:
    """Less those that have a value for no measure."""
    if query.measures:
        table = table.filter(
            reduce(pc.or_, [table[each.field or "id"].is_valid() for each in query.measures])
        )
    files, ids = table["id"].unique(), table["id"]
    note(
        notes, "Filled in by the mock, a fake model", ids.filter(pc.equal(table["model"], _MOCK)).to_pylist()
    )
    if any(measure.function == "sum" for measure in query.measures):
        attached = ids.filter(pc.is_in(table[own_column(table, "parent")], files))
        note(notes, "Counted as well as the mail or archive that holds it", attached.to_pylist())
    return list(files.to_pylist())


def note_undecided(table: pa.Table, where: Sequence[Condition], passes: pa.Array, notes: list[str]) -> None:
    """An invoice whose date could not be read fails a test on the date, yet may belong."""
    fields = [test.field for test in where if test.value is not None and test.field not in _EMPTY_MEANS_NONE]
    may_belong = pc.invert(passes)
    for test in where:
        tested = matching(table, [test])
        may_belong = pc.and_(
            may_belong, pc.or_(tested, pc.is_null(table[test.field])) if test.field in fields else tested
        )
    lacking = " or ".join(dict.fromkeys(fields))
    note(notes, f"Left out, with no {lacking} to test", table.filter(may_belong)["id"].to_pylist())


def note(notes: list[str], what: str, ids: Iterable[str]) -> None:
    if files := list(dict.fromkeys(ids)):
        notes.append(f"{what}: {len(files):,} ({first_few(files, _NAMED)}).")


def _copies(table: pa.Table) -> pa.Array:
    """Among these rows: `duplicate_of` may name a file that the query does not cover."""
    first: dict[str, str] = {}
    pairs = zip(table["id"].to_pylist(), table[own_column(table, "sha256")].to_pylist(), strict=True)
    return pa.array([bool(sha256) and first.setdefault(sha256, id) != id for id, sha256 in pairs], pa.bool_())
