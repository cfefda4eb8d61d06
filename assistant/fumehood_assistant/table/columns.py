"""The columns that a query can name: those of results.csv, and those inside a list such as `lines`."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.search.catalog import rows
from fumehood_assistant.search.filtering import column_named
from fumehood_assistant.search.rows import own_column, typed_array
from fumehood_core.assistant.conditions import Condition
from fumehood_core.rows import LEADING, TRAILING, cells_of

_SAMPLED_LISTS = 50
_TYPE_NAMES = {pa.string(): "text", pa.date32(): "date", pa.bool_(): "boolean"}


async def describe_columns(context: Context, where: Sequence[Condition] = ()) -> str:
    """A line for each, or nothing if there are no rows."""
    table = await rows(context, where)
    if not len(table):
        return ""
    fields = list(table.schema)
    for name, inner in _lists(table).items():
        fields = [field for field in fields if field.name != name] + list(inner)
    return "\n".join(f"{field.name}: {_TYPE_NAMES.get(field.type, 'number')}" for field in fields)


def field_columns(table: pa.Table) -> list[str]:
    """Those that came from the files, and have a value."""
    ours = {*LEADING, *(own_column(table, name) for name in TRAILING)}
    return [name for name in table.column_names if name not in ours and table[name].null_count < len(table)]


class Names:
    """Finds the column that a model meant, and the list whose entries its query is about."""

    def __init__(self, table: pa.Table) -> None:
        lists = _lists(table)
        self._list_of = {inner: name for name, schema in lists.items() for inner in schema.names}
        self._known = pa.schema(
            [*table.schema, *(f for schema in lists.values() for f in schema)]
        ).empty_table()
        self.list: str | None = None

    def __call__(self, typed: str) -> str:
        name = column_named(self._known, typed)
        if (outer := self._list_of.get(name)) and self.list not in (None, outer):
            raise Refusal(400, "bad_query", f"Ask about {self.list} and {outer} in two queries.")
        self.list = outer or self.list
        return name

    def is_inner(self, name: str) -> bool:
        return name in self._list_of

    def with_entries(self, table: pa.Table) -> pa.Table:
        """A row for each entry of the list, beside its item's columns."""
        assert self.list
        entries = [
            (place, entry)
            for place, cell in enumerate(table[self.list].to_pylist())
            for entry in _entries(cell)
        ]
        found = _table_of(self.list, (entry for _, entry in entries))
        # The whole list beside each of its entries would take quadratic room.
        table = table.set_column(table.column_names.index(self.list), self.list, pa.repeat("…", len(table)))
        table = table.take(pa.array([place for place, _ in entries], pa.int64()))
        known = [name for name, outer in self._list_of.items() if outer == self.list]
        inner = {name: pa.nulls(len(table), self._known[name].type) for name in known}
        inner |= {name: found[name] for name in found.column_names if found[name].null_count < len(found)}
        return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | inner)


def _lists(table: pa.Table) -> dict[str, pa.Schema]:
    lists = {}
    for name in field_columns(table):
        if pa.types.is_string(table[name].type):
            sample = table[name].filter(pc.starts_with(table[name], '[{"'))[:_SAMPLED_LISTS].to_pylist()
            inner = _table_of(name, (entry for cell in sample for entry in _entries(cell))).schema
            if fresh := [field for field in inner if field.name not in table.column_names]:
                lists[name] = pa.schema(fresh)
    return lists


def _entries(cell: str | None) -> list[dict[str, Any]]:
    try:
        entries = json.loads(cell or "[]")
    except (ValueError, RecursionError):  # a text that only begins as a list does
        return []
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _table_of(name: str, entries: Iterable[dict[str, Any]]) -> pa.Table:
    cells = [cells_of(entry, f"{name}.") for entry in entries]
    names = dict.fromkeys(column for row in cells for column in row)
    return pa.table({column: typed_array([row.get(column) for row in cells]) for column in names})
