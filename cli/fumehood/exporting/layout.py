"""Divides records among tables: one of items, and one for each list."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from fumehood_core.fields import FieldSpec
from fumehood_core.records import Record, SpecialistUsed
from fumehood_core.rows import MANY, Cell, Columns, Row, cells_of, results_of, rows_of

ITEMS: tuple[str, ...] = ()
"""A table is known by the names that lead to its list."""

_LIST_TRAILING = ("row", "path")
_SCALAR = "value"
_WIDEST = 50


@dataclass
class Table:
    columns: Columns
    dates: set[str] = field(default_factory=set)
    widths: dict[str, int] = field(default_factory=dict)

    def note(self, row: Row) -> None:
        leading, cells, _ = row
        self.columns.note(cells)
        for column, cell in (("id", leading[0]), *cells.items()):
            if isinstance(cell, str) and len(cell) > self.widths.get(column, 0):
                self.widths[column] = min(len(cell), _WIDEST)

    def typed(self, row: Row, fields: list[str]) -> list[Cell | date]:
        leading, cells, trailing = row
        values = (_date(cells.get(name)) if name in self.dates else cells.get(name) for name in fields)
        return [*leading, *values, *trailing]


class Layout:
    def __init__(self, specialists: Iterable[SpecialistUsed]) -> None:
        self.tables = {ITEMS: Table(Columns())}
        for specialist in specialists:
            for name, spec in specialist.fields.items():
                self._declare(spec, ITEMS, (name,))

    def note(self, record: Record) -> list[tuple[tuple[str, ...], Row]]:
        """Returns the record's rows, each with its table."""
        rows = list(table_rows(record))
        for key, row in rows:
            self._table(key).note(row)
        return rows

    def _table(self, key: tuple[str, ...]) -> Table:
        if key not in self.tables:
            self.tables[key] = Table(Columns(trailing=_LIST_TRAILING))
        return self.tables[key]

    def _declare(self, spec: FieldSpec, key: tuple[str, ...], names: tuple[str, ...]) -> None:
        """So that a field has its column, and a list its sheet, even if no item has one."""
        table, column = self._table(key), ".".join(names) or _SCALAR
        if spec.fields:
            for name, inner in spec.fields.items():
                self._declare(inner, key, (*names, name))
            return
        table.columns.note({column: None})
        if spec.items:
            self._declare(spec.items, (*key, column), ())
        elif spec.type == "date":
            table.dates.add(column)


def table_rows(record: Record) -> Iterator[tuple[tuple[str, ...], Row]]:
    for (number, result), (leading, _, trailing) in zip(results_of(record), rows_of(record), strict=True):
        prefix = f"{MANY}.{number - 1}." if number else ""
        for key, path, cells in _split(result, ITEMS, prefix):
            yield key, (leading, cells, trailing if key == ITEMS else (number, path))


def _split(
    entry: Any, key: tuple[str, ...], prefix: str
) -> Iterator[tuple[tuple[str, ...], str, dict[str, Cell]]]:
    """The entry's own row, then the rows of each list in it."""
    is_object = isinstance(entry, dict) and entry.keys() != {"amount", "currency"}
    values = entry if is_object or key == ITEMS else {_SCALAR: entry}
    lists = dict(_lists_in(values, ""))
    cells = cells_of(values)
    for column, entries in lists.items():
        if any(isinstance(inner, dict | list) for inner in entries):
            cells[column] = f"{len(entries)} listed"  # text, so that nobody takes it for an amount
    yield key, prefix.removesuffix("."), cells
    for column, entries in lists.items():
        inside = prefix if isinstance(entry, list) else f"{prefix}{column}."
        for number, inner in enumerate(entries):
            yield from _split(inner, (*key, column), f"{inside}{number}.")


def _lists_in(values: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[Any]]]:
    for name, value in values.items():
        if isinstance(value, list):
            yield prefix + name, value
        elif isinstance(value, dict):
            yield from _lists_in(value, f"{prefix}{name}.")


def _date(cell: Cell) -> Cell | date:
    with suppress(ValueError):
        if isinstance(cell, str) and (day := date.fromisoformat(cell)).isoformat() == cell:
            return day
    return cell
