"""Tests a table's rows against conditions. A value is only ever compared, never part of a query's text."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fumehood_assistant.errors import Refusal
from fumehood_core.assistant.conditions import Condition, Value
from fumehood_core.fields import FieldSpec, FieldType
from fumehood_core.strings import comparable, encodable
from fumehood_core.typed import Mistyped, read_value

_FUNCTIONS = {
    "=": "equal",
    "!=": "not_equal",
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
}
PATHS = ("id", "parent", "duplicate_of")
"""Letter case matters in these: `hr/` and `HR/` are two folders."""


def matching(table: pa.Table, conditions: Sequence[Condition]) -> pa.Array:
    """For each row, whether it passes them all. An empty cell passes only `= null`."""
    passes = pa.repeat(True, len(table))
    for condition in conditions:
        name = column_named(table, condition.field)
        try:
            tested = _test(table[name].combine_chunks(), condition, exact=name in PATHS)
        except Mistyped as error:
            raise Refusal(400, "bad_filter", f"The filter on {name}: {error}") from error
        passes = pc.and_(passes, pc.fill_null(tested, False))
    return passes


def column_named(table: pa.Table, typed: str) -> str:
    names: list[str] = table.column_names
    by_spelling = {name.casefold(): name for name in names}
    plain = typed.strip().casefold()
    if (
        name := typed
        if typed in names
        else by_spelling.get(plain, by_spelling.get(plain.removeprefix("item.")))
    ):
        return name
    raise Refusal(400, "unknown_column", f"There is no column {typed!r}. There are: {', '.join(names)}.")


def _test(column: pa.Array, condition: Condition, *, exact: bool) -> pa.Array:
    op, value = condition.op, condition.value
    if isinstance(value, list) and op != "in":
        raise Mistyped(f"`{op}` takes one value. For a list, use `in`.")
    if value is None and op in ("=", "!="):
        return pc.is_null(column) if op == "=" else pc.is_valid(column)
    given = value if isinstance(value, list) else [value]
    if pa.types.is_string(column.type) or op in ("contains", "starts_with"):
        column, wanted = column.cast(pa.string()), pa.array(map(_text, given), pa.string())
        if not exact:
            column, wanted = _folded(column), _folded(wanted)
    else:
        column = column.cast(pa.float64(), safe=False) if pa.types.is_integer(column.type) else column
        wanted = pa.array([_read(each, column.type) for each in given], column.type)
    if op == "in":
        return pc.is_in(column, wanted)
    if op in ("contains", "starts_with"):
        return (pc.match_substring if op == "contains" else pc.starts_with)(column, wanted[0].as_py())
    return pc.call_function(_FUNCTIONS[op], [column, wanted[0]])


def _text(value: Value) -> str:
    if value is None or not str(value).strip():
        raise Mistyped("A value is missing.")
    return encodable(str(value))


def _folded(texts: pa.Array) -> pa.Array:
    distinct = texts.dictionary_encode()
    return pa.array(map(comparable, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)


def _read(value: Value, column_type: pa.DataType) -> Any:
    types: dict[pa.DataType, FieldType] = {pa.date32(): "date", pa.bool_(): "boolean"}
    spec = FieldSpec(type=types.get(column_type, "number"))
    if spec.type == "number" and isinstance(value, float):
        return value
    read = read_value(spec, _text(value), None)
    return date.fromisoformat(read) if spec.type == "date" else float(read) if spec.type == "number" else read
