"""Asks a question of the files, and lays the answer out for a terminal."""

import json
from collections.abc import Iterator

import click

from fumehood.assisting.indexing.asking import open_index
from fumehood.assisting.session import operator
from fumehood.settings import Settings
from fumehood.wording import aligned, count
from fumehood_core.assistant.answering import Answer, Ask, Question, TableQuery, TableResult
from fumehood_core.assistant.plan import AssistantPlan
from fumehood_core.strings import first_few
from fumehood_core.terminal import inert

FILES_NAMED = 10


async def ask_files(settings: Settings, plan: AssistantPlan, question: Question) -> Answer:
    async with open_index(settings, plan) as zone:
        return await zone.call(Ask(caller=operator(settings), question=question))


def answer_lines(answer: Answer) -> Iterator[str]:
    yield inert(answer.answer, keep="\n")
    if answer.citations:
        yield ""
    for number, cited in enumerate(answer.citations, 1):
        place = cited.id + ("" if cited.page is None else f", page {cited.page}")
        yield f"[{number}] {click.style(inert(place), bold=True)}: “{inert(cited.quote)}”"
    if answer.table:
        yield ""
        yield from _table_lines(answer.table)
    if answer.withheld and answer.outcome == "answered":
        yield ""
        yield f"Withheld, because it could not be verified: {count(answer.withheld, 'part')} of the reply."


def _table_lines(table: TableResult) -> Iterator[str]:
    cells = [["-" if cell is None else inert(str(cell)) for cell in row] for row in table.rows]
    yield from aligned([inert(name) for name in table.columns], cells)
    yield ""
    yield inert(f"Query: {_in_words(table.query)}")
    named = f" ({first_few(table.files, FILES_NAMED, table.total_files)})" if table.files else ""
    yield inert(f"Counted: {count(table.total_files, 'file')}{named}.")
    yield from map(inert, table.notes)


def _in_words(query: TableQuery) -> str:
    tests = [f"{test.field} {test.op} {json.dumps(test.value, ensure_ascii=False)}" for test in query.where]
    order = query.order_by
    parts = {
        "": ", ".join([measure.name for measure in query.measures] or query.select) or "the fields",
        "by ": ", ".join(grouping.name for grouping in query.group_by),
        "where ": " and ".join(tests),
        "including ": ", ".join(query.include),
        "ordered by ": order and order.column + (" descending" if order.descending else ""),
        "limit ": query.limit,
    }
    return " ".join(f"{word}{part}" for word, part in parts.items() if part)
