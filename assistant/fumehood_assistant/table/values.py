"""A cell as it is added and shown."""

from datetime import date
from decimal import Context, Decimal
from typing import Any

import pyarrow as pa

from fumehood_core.assistant.answering import Cell

EXACT = Context(prec=1000)
"""Holds any sum of floats, which span some 650 digits."""


def values_of(table: pa.Table, name: str) -> list[Any]:
    """A float becomes the decimal that results.csv shows. Blank text is no value."""
    values: list[Any] = table[name].to_pylist()
    if pa.types.is_floating(table[name].type):
        return [None if value is None else Decimal(repr(value)) for value in values]
    if pa.types.is_string(table[name].type):
        return [value if value and not value.isspace() else None for value in values]
    return values


def is_number(table: pa.Table, name: str) -> bool:
    return bool(pa.types.is_floating(table[name].type) or pa.types.is_integer(table[name].type))


def cell_of(value: Any, *, money: bool) -> Cell:
    if isinstance(value, Decimal):
        whole, _, fraction = f"{value.normalize(EXACT) or 0:f}".partition(".")
        fraction = fraction.rstrip("0").ljust(2 if money else 0, "0")
        return f"{whole}.{fraction}" if fraction else whole
    if isinstance(value, date):
        return value.isoformat()
    cell: Cell = value
    return cell
