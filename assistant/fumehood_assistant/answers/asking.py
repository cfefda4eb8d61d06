"""One question's journey: search, one model call, the checks, and at most one repair."""

import asyncio

from fumehood_assistant import guard, tracing
from fumehood_assistant.answers.attempts import Attempt, attempt
from fumehood_assistant.answers.briefing import opening, repair
from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.search.finding import search
from fumehood_assistant.table.columns import describe_columns
from fumehood_assistant.tools.index import QUERY_TABLE, SEARCH
from fumehood_core.assistant.answering import Answer, Question, TableResult
from fumehood_core.assistant.searching import Hit, Query
from fumehood_core.strings import map_strings

PASSAGES = 8

NOT_IN_FILES = "The files don't tell."
UNVERIFIED = "The files don't tell, as far as could be verified: the model's reply failed the checks."


async def answer(context: Context, question: Question) -> Answer:
    if not context.policy.allows_tool(QUERY_TABLE.name):
        await guard.require_tool(context, SEARCH.name)
    await guard.admit(context, question.text)
    with await tracing.span(context, "ask", root=True):
        return _answer_of(context, await _best_attempt(context, question))


async def _best_attempt(context: Context, question: Question) -> Attempt:
    hits, columns = await asyncio.gather(_passages(context, question), _columns(context, question))
    if not (hits or columns):
        return Attempt("")
    shown = [await guard.incoming(context, guard.outgoing(context, hit.text), hit.id) for hit in hits]
    messages = opening(question.text, hits, shown, columns)
    first = await attempt(context, question, hits, messages)
    if not first.faults:
        return first
    try:
        second = await attempt(context, question, hits, messages + repair(first.reply, first.faults))
    except Refusal:
        if not first.proved:
            raise
        return first
    return second if second.proved >= first.proved else first


async def _passages(context: Context, question: Question) -> list[Hit]:
    query = Query(text=question.text, where=question.where, limit=PASSAGES)
    return await search(context, query) if context.policy.allows_tool(SEARCH.name) else []


async def _columns(context: Context, question: Question) -> str:
    return (
        await describe_columns(context, question.where)
        if context.policy.allows_tool(QUERY_TABLE.name)
        else ""
    )


def _answer_of(context: Context, best: Attempt) -> Answer:
    withheld = len(best.faults)
    if not best.proved:
        if withheld:
            return Answer(outcome="unverified", answer=UNVERIFIED, withheld=withheld)
        return Answer(outcome="not_in_files", answer=NOT_IN_FILES)
    citations = list(dict.fromkeys(cited for statement in best.statements for cited in statement.citations))
    lines = [
        f"{guard.screened(context, statement.text)} "
        + "".join(f"[{citations.index(cited) + 1}]" for cited in statement.citations)
        for statement in best.statements
    ]
    return Answer(
        outcome="answered",
        answer="\n".join(lines) or "From the table:",
        citations=citations,
        table=best.table and _screened_table(context, best.table),
        withheld=withheld,
    )


def _screened_table(context: Context, table: TableResult) -> TableResult:
    shown = table.model_dump()
    for part in ("rows", "notes"):
        shown[part] = map_strings(shown[part], lambda text: guard.outgoing(context, text))
    for test in shown["query"]["where"]:
        test["value"] = map_strings(test["value"], lambda text: guard.screened(context, text))
    return TableResult.model_validate(shown)
