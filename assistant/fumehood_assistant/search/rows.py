"""Lays records out as results.csv does, in typed columns."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress

import pyarrow as pa

from fumehood_core.fields import FieldType
from fumehood_core.records import Record
from fumehood_core.rows import LEADING, TRAILING, Cell, Columns, rows_of

_TYPES = {
    "date": pa.date32(),
    "number": pa.float64(),
    "money": pa.float64(),
    "integer": pa.int64(),
    "boolean": pa.bool_(),
}


def table_of(records: Iterable[Record], declared: Mapping[str, FieldType]) -> pa.Table:
    columns, rows = Columns(declared), [row for record in records for row in rows_of(record)]
    for _, cells, _ in rows:
        columns.note(cells)
    arrays = [
        *(typed_array([row[0][place] for row in rows]) for place in range(len(LEADING))),
        *(typed_array([row[1].get(name) for row in rows], declared.get(name)) for name in columns.fields()),
        *(typed_array([row[2][place] for row in rows]) for place in range(len(TRAILING))),
    ]
    table = pa.table(arrays, names=columns.header())
    # `memory` would tell one tenant that another has the same file.
    return table.drop_columns(own_column(table, "source"))


def own_column(table: pa.Table, name: str) -> str:
    """The name of one of our trailing columns, which gives way to a field that is called the same."""
    return f"item.{name}" if f"item.{name}" in table.column_names else name


def typed_array(cells: list[Cell], declared: FieldType | None = None) -> pa.Array:
    with suppress(pa.ArrowException, OverflowError):
        found = pa.array(cells)
        return found.cast(_TYPES.get(declared or "", pa.string() if found.type == pa.null() else found.type))
    return pa.array(
        [cell if isinstance(cell, str | None) else json.dumps(cell) for cell in cells], pa.string()
    )
