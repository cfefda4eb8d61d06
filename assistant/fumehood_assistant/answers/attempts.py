"""One reply of the model's: what of it holds, and what does not."""

from dataclasses import dataclass, field

from fumehood_assistant import guard
from fumehood_assistant.answers.briefing import CitedAnswer
from fumehood_assistant.answers.verifying import Proven, Unproven, verify
from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.guard.redacting import redactor
from fumehood_assistant.structured import BadReply, ask_for
from fumehood_assistant.table.querying import run_query
from fumehood_assistant.tools.index import QUERY_TABLE
from fumehood_core.assistant.answering import Question, TableQuery, TableResult
from fumehood_core.assistant.searching import Hit
from fumehood_core.strings import map_strings


@dataclass
class Attempt:
    reply: str
    statements: list[Proven] = field(default_factory=list)
    table: TableResult | None = None
    faults: list[str] = field(default_factory=list)

    @property
    def proved(self) -> int:
        return len(self.statements) + (self.table is not None)


async def attempt(
    context: Context, question: Question, hits: list[Hit], messages: list[dict[str, str]]
) -> Attempt:
    try:
        reply = await ask_for(context, CitedAnswer, messages)
    except BadReply as fault:
        return Attempt(fault.text, faults=[f"It cannot be read: {fault}."])
    made = Attempt(reply.model_dump_json())
    # The model saw redacted text, so that is what it can quote.
    passages = [hit.model_copy(update={"text": guard.outgoing(context, hit.text)}) for hit in hits]
    for number, statement in enumerate(reply.statements, 1):
        try:
            made.statements.append(verify(statement, passages, question.text))
        except Unproven as fault:
            made.faults.append(f"Statement {number} fails: {fault}.")
    if reply.query and reply.query != TableQuery():
        await _query(context, question, hits, reply.query, made)
    return made


async def _query(
    context: Context, question: Question, hits: list[Hit], query: TableQuery, made: Attempt
) -> None:
    if not context.policy.allows_tool(QUERY_TABLE.name):
        await guard.audit(context, "tool_refused", QUERY_TABLE.name, reason="policy")
        made.faults.append("This user may not query the table.")
        return
    await guard.audit(
        context, "tool_call", QUERY_TABLE.name, arguments=query.model_dump(exclude_defaults=True)
    )
    if hider := redactor(context):  # a placeholder would match no cell
        hider.redact(question.text)
        typed = map_strings(query.model_dump(), hider.restore)
        hider.redact("\n\n".join(hit.text for hit in hits))
        query = TableQuery.model_validate(map_strings(typed, hider.restore_if_found_again))
    try:
        made.table = await run_query(
            context, query.model_copy(update={"where": [*question.where, *query.where]})
        )
    except Refusal as refusal:
        if refusal.status != 400:
            raise
        made.faults.append(f"The query fails: {refusal}")
