"""Runs one query over the rows that the caller may see."""

import asyncio
from functools import partial
from itertools import compress
from typing import Any, cast

import pyarrow as pa

from fumehood_assistant.context import Context
from fumehood_assistant.guard import outgoing_cell
from fumehood_assistant.search.catalog import rows
from fumehood_assistant.search.filtering import matching
from fumehood_assistant.showing import safe_cut
from fumehood_assistant.table.columns import Names, field_columns
from fumehood_assistant.table.counting import counted, files_counted, note, note_undecided
from fumehood_assistant.table.currencies import currency_columns, is_money, note_mixed_currencies
from fumehood_assistant.table.grouping import PLACE, groups_of, measured
from fumehood_assistant.table.resolving import resolved
from fumehood_assistant.table.values import cell_of, values_of
from fumehood_core.assistant.answering import Cell, Grouping, TableQuery, TableResult
from fumehood_core.assistant.conditions import Condition
from fumehood_core.strings import comparable

MOST_ROWS = 200
MOST_FILES = 100
USUAL_COLUMNS = 12
LONGEST_CELL = 300

Columns = dict[str, list[Any]]


async def run_query(context: Context, query: TableQuery) -> TableResult:
    """What only its column shows to be personal is redacted. The rest is left to `guard.outgoing`."""
    result = await asyncio.to_thread(query_table, await rows(context), query)
    shown = [list(map(partial(_shown, context), result.columns, row)) for row in result.rows]
    return result.model_copy(update={"rows": shown})


def _shown(context: Context, column: str, given: Cell) -> Cell:
    cell = cast(Cell, outgoing_cell(context, column, given))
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
    shown = [
        _cells(table, query, name, [values[row] for row in order[:limit]]) for name, values in columns.items()
    ]
    files = files_counted(table, query, notes)
    return TableResult(
        query=query,
        columns=list(columns),
        rows=[list(row) for row in zip(*shown, strict=True)],
        total_rows=len(order),
        files=files[:MOST_FILES],
        total_files=len(files),
        notes=notes,
    )


def _cells(table: pa.Table, query: TableQuery, column: str, values: list[Any]) -> list[Cell]:
    field = {measure.name: measure.field for measure in query.measures}.get(column) or column
    return [cell_of(value, money=is_money(table, field)) for value in values]


def _rows_for(table: pa.Table, query: TableQuery, names: Names, notes: list[str]) -> pa.Table:
    table = _passing(table, [test for test in query.where if not names.is_inner(test.field)], notes)
    table = counted(table, query, notes)
    table = table.append_column(PLACE, pa.array(range(len(table)), pa.int64()))
    if not names.list:
        return table
    entries = names.with_entries(table)
    without = set(table["id"].to_pylist()) - set(entries["id"].unique().to_pylist())
    note(notes, f"Left out, with no {names.list}", sorted(without))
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
