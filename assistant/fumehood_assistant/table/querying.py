"""Runs one query over the rows that the caller may see."""

import asyncio
from functools import reduce
from itertools import compress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fumehood_assistant.context import Context
from fumehood_assistant.search.catalog import rows
from fumehood_assistant.search.filtering import matching
from fumehood_assistant.showing import safe_cut
from fumehood_assistant.table.columns import Names, field_columns
from fumehood_assistant.table.counting import counted, note, note_undecided
from fumehood_assistant.table.currencies import currency_columns, is_money, note_mixed_currencies
from fumehood_assistant.table.grouping import PLACE, groups_of, measured
from fumehood_assistant.table.resolving import resolved
from fumehood_assistant.table.values import cell_of, comparable, values_of
from fumehood_core.assistant.answering import Cell, Grouping, TableQuery, TableResult
from fumehood_core.assistant.conditions import Condition

MOST_ROWS = 200
MOST_FILES = 100
USUAL_COLUMNS = 12
LONGEST_CELL = 300
MOCK = "mock-model"

Columns = dict[str, list[Any]]


async def run_query(context: Context, query: TableQuery) -> TableResult:
    """Nothing in the result is redacted."""
    result = await asyncio.to_thread(query_table, await rows(context), query)
    return result.model_copy(
        update={"rows": [[_short(context, cell) for cell in row] for row in result.rows]}
    )


def _short(context: Context, cell: Cell) -> Cell:
    if isinstance(cell, str) and len(cell) > LONGEST_CELL:
        return f"{cell[: safe_cut(context, cell, LONGEST_CELL)]}… (cut)"
    return cell


def query_table(table: pa.Table, query: TableQuery) -> TableResult:
    names, notes = Names(table), list[str]()
    query = resolved(query, names)
    table = _rows_for(table, query, names, notes)
    columns = _measures(table, query, names, notes) if query.measures else _listing(table, query)
    order = _order(columns, query)
    note_mixed_currencies(table, query, notes)
    limit = min(query.limit or MOST_ROWS, MOST_ROWS)
    if len(order) > limit:
        notes.append(f"Only the first {limit:,} of {len(order):,} rows are shown.")
    amounts = {part.name for part in query.measures if part.field and is_money(table, part.field)}
    money = [name in amounts or is_money(table, name) for name in columns]
    note(
        notes,
        "Filled in by the mock, a fake model",
        table.filter(pc.equal(table["model"], MOCK))["id"].to_pylist(),
    )
    files = _files_in(table, query)
    return TableResult(
        query=query,
        columns=list(columns),
        rows=[
            [
                cell_of(values[row], money=is_amount)
                for values, is_amount in zip(columns.values(), money, strict=True)
            ]
            for row in order[:limit]
        ],
        total_rows=len(order),
        files=files[:MOST_FILES],
        total_files=len(files),
        notes=notes,
    )


def _files_in(table: pa.Table, query: TableQuery) -> list[str]:
    """Less those that have a value for no measure."""
    has_values = [table[measure.field or "id"].is_valid() for measure in query.measures]
    ids = table["id"].filter(reduce(pc.or_, has_values)) if has_values else table["id"]
    return list(ids.unique().to_pylist())


def _rows_for(table: pa.Table, query: TableQuery, names: Names, notes: list[str]) -> pa.Table:
    table = _passing(table, [test for test in query.where if not names.is_inner(test.field)], notes)
    table = counted(table, query, notes)
    table = table.append_column(PLACE, pa.array(range(len(table)), pa.int64()))
    if not names.list:
        return table
    entries = names.with_entries(table)
    note(
        notes,
        f"Left out, with no {names.list}",
        sorted(set(table["id"].to_pylist()) - set(entries["id"].to_pylist())),
    )
    return _passing(entries, [test for test in query.where if names.is_inner(test.field)], notes)


def _passing(table: pa.Table, where: list[Condition], notes: list[str]) -> pa.Table:
    passes = matching(table, where)
    note_undecided(table, where, passes, notes)
    return table.filter(passes)


def _measures(table: pa.Table, query: TableQuery, names: Names, notes: list[str]) -> Columns:
    amounts = [part.field for part in query.measures if part.field and "count" not in part.function]
    currencies = [Grouping(field=column) for name in amounts for column in currency_columns(table, name)]
    groupings = list(dict.fromkeys([*query.group_by, *currencies]))
    groups = groups_of(table, groupings, notes)
    keys = sorted(groups, key=lambda key: [(label is None, comparable(label)) for label in key])
    columns = {each.name: [key[place] for key in keys] for place, each in enumerate(groupings)}
    for measure in query.measures:
        per_item = not names.is_inner(measure.field or "")
        columns[measure.name] = measured(
            table, measure, [groups[key] for key in keys], per_item=per_item, notes=notes
        )
    # Files of another sort, with none of these fields, make a row that says nothing.
    telling = [any(cell is not None for cell in row) for row in zip(*columns.values(), strict=True)]
    return {name: list(compress(values, telling)) for name, values in columns.items()}


def _listing(table: pa.Table, query: TableQuery) -> Columns:
    chosen = query.select or [name for name in field_columns(table) if name != PLACE][:USUAL_COLUMNS]
    shown = ["id", *chosen, *([query.order_by.column] if query.order_by else [])]
    return {name: values_of(table, name) for each in shown for name in (each, *currency_columns(table, each))}


def _order(columns: Columns, query: TableQuery) -> list[int]:
    """Rows with no value come last, whichever way the rest run."""
    places = range(len(next(iter(columns.values()))))
    if not query.order_by:
        return list(places)
    values = [comparable(value) for value in columns[query.order_by.column]]
    ranked = sorted(
        (row for row in places if values[row] is not None),
        key=values.__getitem__,
        reverse=query.order_by.descending,
    )
    return ranked + [row for row in places if values[row] is None]
