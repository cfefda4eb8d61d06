"""Finds the columns that say what currency a number is in."""

import re

import pyarrow as pa

from fumehood_assistant.table.values import is_number
from fumehood_core.assistant.answering import TableQuery
from fumehood_core.strings import comparable

_NAMES_A_CURRENCY = re.compile(r"(?:^|[._])currency(?:_code)?$", re.IGNORECASE)


def currency_columns(table: pa.Table, name: str) -> list[str]:
    """Money has its own. A plain number, such as a line's amount, may be in any currency of its row."""
    if not is_number(table, name):
        return []
    if is_money(table, name):
        return [f"{name}.currency"]
    return [
        column
        for column in filter(_NAMES_A_CURRENCY.search, table.column_names)
        if _vary(table, name, column)
    ]


def is_money(table: pa.Table, name: str) -> bool:
    return f"{name}.currency" in table.column_names


def note_mixed_currencies(table: pa.Table, query: TableQuery, notes: list[str]) -> None:
    compared = [test.field for test in query.where if test.op in ("<", "<=", ">", ">=")]
    if query.order_by:
        amounts = {each.name: each.field for each in query.measures if "count" not in each.function}
        compared.append(amounts.get(query.order_by.column) or query.order_by.column)
    for name in sorted(set(compared) & set(table.column_names)):
        if any(_vary(table, name, column) for column in currency_columns(table, name)):
            notes.append(f"{name} is in several currencies, and was compared by its figure alone.")


def _vary(table: pa.Table, name: str, currency: str) -> bool:
    beside_a_number = table[currency].filter(table[name].is_valid())
    return len(set(map(comparable, beside_a_number.unique().to_pylist()))) > 1
