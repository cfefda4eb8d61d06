"""Checks a query, and spells its columns as the table does."""

from fumehood_assistant.errors import Refusal
from fumehood_assistant.table.columns import Names
from fumehood_core.assistant.answering import Grouping, Measure, TableQuery


def resolved(query: TableQuery, named: Names) -> TableQuery:
    measures = [_measure(measure, named) for measure in query.measures]
    group_by = [each.model_copy(update={"field": named(each.field)}) for each in query.group_by]
    select = [named(name) for name in query.select]
    if sum(each.by == "entry" for each in group_by) > 1:
        raise _bad("Group by the entries of one list at a time.")
    if measures or group_by:
        # A model that knows SQL selects what it groups by.
        if stray := set(select) - {each.field for each in measures} - {each.field for each in group_by}:
            raise _bad(f"select cannot go with measures or group_by. Group by {min(stray)}, or leave it out.")
        measures, select = measures or [Measure(function="count")], []
    parts = {
        "where": [test.model_copy(update={"field": named(test.field)}) for test in query.where],
        "group_by": list(dict.fromkeys(group_by)),
        "measures": list(dict.fromkeys(measures)),
        "select": select,
    }
    query = query.model_copy(update=parts)
    if not query.order_by:
        return query
    column = _result_column(query, query.order_by.column) if measures else named(query.order_by.column)
    return query.model_copy(update={"order_by": query.order_by.model_copy(update={"column": column})})


def _measure(measure: Measure, named: Names) -> Measure:
    if measure.field and measure.field.strip() != "*":
        return Measure(function=measure.function, field=named(measure.field))
    if measure.function != "count":
        raise _bad(f"{measure.function} needs a field.")
    return Measure(function="count")


def _result_column(query: TableQuery, typed: str) -> str:
    """`total` will do for `sum(total)`."""
    parts: list[Grouping | Measure] = [*query.group_by, *query.measures]
    spellings = {part.field or "count(*)": part.name for part in reversed(parts)}
    spellings |= {part.name: part.name for part in parts}
    if name := {spelt.casefold(): name for spelt, name in spellings.items()}.get(typed.strip().casefold()):
        return name
    raise _bad(f"order_by must be one of: {', '.join(part.name for part in parts)}.")


def _bad(message: str) -> Refusal:
    return Refusal(400, "bad_query", message)
