"""Lays records out as spreadsheet rows: a column per field."""

import json
from collections.abc import Iterable
from typing import Any

from fumehood_core.fields import FieldSpec
from fumehood_core.records import Correction, Record

Cell = str | int | float | bool | None

MANY = "rows"
LEADING = ("id", "status", "duplicate_of", "model")
TRAILING = (
    "error",
    "corrected",
    "row",
    "summary",
    "kind",
    "specialist",
    "source",
    "parent",
    "member_name",
    "sha256",
)

Row = tuple[tuple[Cell, ...], dict[str, Cell], tuple[Cell, ...]]
"""The leading cells, the fields' cells by column, and the trailing cells."""


def result_fields(fields: dict[str, FieldSpec], many: bool) -> dict[str, FieldSpec]:
    """The top level of a reader's result."""
    if not many:
        return fields
    return {MANY: FieldSpec(type="list", items=FieldSpec(type="object", fields=fields))}


def results_of(record: Record) -> list[tuple[int | None, dict[str, Any]]]:
    """One result, or with `many: true` one for each row, numbered from 1. Never none."""
    result = record.result or {}
    rows = result.get(MANY)
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        return [(None, result)]
    shared = {name: value for name, value in result.items() if name != MANY}
    return [(number, shared | row) for number, row in enumerate(rows, 1)] or [(None, shared)]


def rows_of(record: Record) -> list[Row]:
    leading = (record.id, record.status, record.duplicate_of, record.model)
    error = record.error.message if record.error else None
    corrected = (_changed(record, record.correction) or "accepted") if record.correction else None
    rest = (
        record.summary,
        record.kind,
        record.specialist,
        record.source,
        record.parent,
        record.name,
        record.sha256,
    )
    return [(leading, cells_of(result), (error, corrected, row, *rest)) for row, result in results_of(record)]


def _changed(record: Record, correction: Correction) -> str:
    """Less the fields that the pipeline no longer asks for."""
    return ", ".join(name for name in correction.changed if name in (record.result or {}))


def cells_of(values: dict[str, Any], prefix: str = "") -> dict[str, Cell]:
    cells: dict[str, Cell] = {}
    for name, value in values.items():
        column = prefix + name
        if isinstance(value, dict):
            if value.keys() == {"amount", "currency"}:  # the amount keeps the field's name, ready to sum
                cells |= cells_of({column: value["amount"], f"{column}.currency": value["currency"]})
            else:
                cells |= cells_of(value, f"{column}.")
        elif isinstance(value, list):
            nested = any(isinstance(entry, dict | list) for entry in value)
            cells[column] = json.dumps(value, ensure_ascii=False) if nested else "; ".join(map(str, value))
        else:
            cells[column] = value
    return cells


class Columns:
    """The fields' columns: those declared, then those met."""

    def __init__(self, declared: Iterable[str] = (), trailing: tuple[str, ...] = TRAILING) -> None:
        self._trailing = trailing
        self._has_values = dict.fromkeys(declared, False)

    def note(self, cells: dict[str, Cell]) -> None:
        for column, value in cells.items():
            if not self._has_values.get(column):
                self._has_values[column] = value is not None

    def fields(self) -> list[str]:
        """An object's columns stand together, and in place of its own."""
        groups: dict[str, list[str]] = {}
        for column in self._has_values:
            groups.setdefault(column.partition(".")[0], []).append(column)
        return [
            column
            for name, group in groups.items()
            for column in group
            if column != name or self._has_values[column] or len(group) == 1
        ]

    def header(self) -> list[str]:
        """No two columns share a name, whatever the fields are called."""
        fields = [f"result.{name}" if name in LEADING else name for name in self.fields()]
        return [*LEADING, *fields, *(f"item.{name}" if name in fields else name for name in self._trailing)]
