"""One question's journey: search, one model call, the checks, and at most one repair."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from fumehood_assistant import guard
from fumehood_assistant.answers.briefing import CitedAnswer, opening, repair
from fumehood_assistant.answers.verifying import Proven, Unproven, verify
from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.search.finding import search
from fumehood_assistant.structured import BadReply, ask_for
from fumehood_assistant.table.columns import describe_columns
from fumehood_assistant.table.querying import run_query
from fumehood_core.assistant.answering import Answer, Question, TableResult
from fumehood_core.assistant.searching import Hit, Query

PASSAGES = 8

NOT_IN_FILES = "The files don't tell."
UNVERIFIED = "The files don't tell, as far as could be verified: the model's reply failed the checks."


@dataclass
class _Attempt:
    reply: str
    statements: list[Proven] = field(default_factory=list)
    table: TableResult | None = None
    faults: list[str] = field(default_factory=list)

    @property
    def proved(self) -> int:
        return len(self.statements) + (self.table is not None)


async def answer(context: Context, question: Question) -> Answer:
    await guard.admit(context, question.text)
    hits, columns = await asyncio.gather(
        search(context, Query(text=question.text, where=question.where, limit=PASSAGES)),
        describe_columns(context, question.where),
    )
    if not (hits or columns):
        return Answer(outcome="not_in_files", answer=NOT_IN_FILES)
    # The model sees redacted text, so that is what it can quote.
    passages = [hit.model_copy(update={"text": guard.outgoing(context, hit.text)}) for hit in hits]
    shown = [await guard.incoming(context, passage.text, passage.id) for passage in passages]
    messages = opening(question.text, passages, shown, columns)

    attempt = await _attempt(context, question, passages, messages)
    if attempt.faults:
        second = await _attempt(context, question, passages, messages + repair(attempt.reply, attempt.faults))
        attempt = second if second.proved >= attempt.proved else attempt
    return _answer_of(context, attempt)


async def _attempt(
    context: Context, question: Question, passages: list[Hit], messages: list[dict[str, str]]
) -> _Attempt:
    try:
        reply = await ask_for(context, CitedAnswer, messages)
    except BadReply as fault:
        return _Attempt(fault.text, faults=[f"It cannot be read: {fault}."])
    attempt = _Attempt(reply.model_dump_json())
    for number, statement in enumerate(reply.statements, 1):
        try:
            attempt.statements.append(verify(statement, passages, question.text))
        except Unproven as fault:
            attempt.faults.append(f"Statement {number} fails: {fault}.")
    if reply.query:
        try:
            attempt.table = await run_query(context, reply.query, question.where)
        except Refusal as refusal:
            attempt.faults.append(f"The query fails: {refusal}")
    return attempt


def _answer_of(context: Context, attempt: _Attempt) -> Answer:
    withheld = len(attempt.faults)
    if not attempt.proved:
        if withheld:
            return Answer(outcome="unverified", answer=UNVERIFIED, withheld=withheld)
        return Answer(outcome="not_in_files", answer=NOT_IN_FILES)
    citations = list(
        dict.fromkeys(cited for statement in attempt.statements for cited in statement.citations)
    )
    lines = [
        f"{statement.text} " + "".join(f"[{citations.index(cited) + 1}]" for cited in statement.citations)
        for statement in attempt.statements
    ]
    table = attempt.table and _redacted(context, attempt.table)
    screen = guard.AnswerFilter(context, lambda: True)
    text = screen.feed("\n".join(lines) or "The table answers this.") + screen.finish()
    return Answer(outcome="answered", answer=text, citations=citations, table=table, withheld=withheld)


def _redacted(context: Context, table: TableResult) -> TableResult:
    def hide(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: hide(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [hide(inner) for inner in value]
        return guard.outgoing(context, value) if isinstance(value, str) else value

    return TableResult.model_validate(hide(table.model_dump()))
