"""Whose each thread is, what was said in it, and whether it holds untrusted content."""

import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any, LiteralString
from uuid import UUID

from psycopg.rows import dict_row

from fumehood_assistant import guard
from fumehood_assistant.chat.locks import thread_locks
from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_core.assistant.callers import ADMIN
from fumehood_core.assistant.chat import Approval, ThreadInfo, Turn, Utterance
from fumehood_core.assistant.roster import Roster

MOST_LISTED = 1000
_ID = re.compile(r"[A-Za-z0-9_.:@-]{1,128}")
_MINTED = re.compile(r"thread_[0-9a-f]{32}")
"""Only we make threads with such IDs, so someone else's is as unknown as one that was never made."""


@dataclass
class Thread:
    context: Context
    key: UUID
    assistant: str
    """Who has the conversation."""
    untrusted: bool

    async def sql(self, query: LiteralString, **values: object) -> list[dict[str, Any]]:
        return await _sql(self.context, query, key=self.key, **values)

    async def mark(self) -> None:
        await self.sql("update chat.threads set untrusted = true where key = %(key)s")
        self.untrusted = True

    async def record(self, said: Utterance, assistant: str) -> None:
        await self.sql(
            "with touched as"
            " (update chat.threads set assistant = %(next)s, updated = now() where key = %(key)s)"
            " insert into chat.history (thread, role, content, assistant)"
            " select %(key)s, %(role)s, %(content)s, %(assistant)s where %(content)s <> ''",
            next=assistant,
            **said.model_dump(),
        )
        self.assistant = assistant

    async def forget_actions(self) -> None:
        await self.sql("delete from chat.actions where thread = %(key)s")

    async def history(self) -> list[Utterance]:
        query = "select role, content, assistant from chat.history where thread = %(key)s order by number"
        return [Utterance(**row) for row in await self.sql(query)]

    async def approvals(self) -> list[Approval]:
        query = "select call from chat.actions where thread = %(key)s and state = 'waiting' order by number"
        return [Approval.model_validate_json(row["call"]) for row in await self.sql(query)]


def roster_of(context: Context) -> Roster:
    assert context.zone.plan.roster, "the host gives a roster to a zone that converses"
    return context.zone.plan.roster


@asynccontextmanager
async def hold_thread(context: Context, *, create: bool = False) -> AsyncIterator[Thread]:
    """The caller's thread, which no other turn can change meanwhile."""
    if create:
        context = await _create(context)
    locks = await context.zone.part(thread_locks)
    async with locks.hold((await find_thread(context)).key):
        yield await find_thread(context)  # as the turn before left it


async def find_thread(context: Context) -> Thread:
    rows = await _sql(
        context,
        "select key, assistant, untrusted from chat.threads"
        " where (tenant, owner, id) = (%(tenant)s, %(owner)s, %(id)s)",
        id=_checked(context.thread_id),
    )
    if not rows:
        raise Refusal(404, "thread_not_found", "You have no thread with this ID. Leave it out to start one.")
    row, roster = rows[0], roster_of(context)
    assistant = row["assistant"] if row["assistant"] in roster.assistants else roster.entry
    return Thread(context, row["key"], assistant, row["untrusted"])


async def read_thread(context: Context) -> Turn:
    thread = await find_thread(context)
    history = await thread.history()
    return Turn(
        response="".join(said.content for said in history[-1:] if said.role == "assistant"),
        thread_id=str(context.thread_id),
        history=history,
        assistant=thread.assistant,
        approvals=await thread.approvals(),
    )


async def list_threads(context: Context) -> list[ThreadInfo]:
    """The newest first. An admin gets those of the whole tenant."""
    rows = await _sql(
        context,
        "select id as thread_id, owner as user, tenant, updated, untrusted,"
        " exists (select from chat.actions where thread = key and state = 'waiting') as waiting"
        " from chat.threads where tenant = %(tenant)s and (owner = %(owner)s or %(admin)s)"
        " and assistant is not null order by updated desc limit %(most)s",
        admin=context.caller.role == ADMIN,
        most=MOST_LISTED,
    )
    return [ThreadInfo(**row) for row in rows]


async def reset(context: Context) -> None:
    """Deletes all that the thread holds. Its ID stays the caller's."""
    from fumehood_assistant.chat.checkpoints import saver

    async with hold_thread(context) as thread:
        await guard.audit(context, "thread_reset")
        await thread.forget_actions()
        await (await context.zone.part(saver)).adelete_thread(str(thread.key))
        await thread.sql(  # last, so that no crash leaves the content without the mark
            "with said as (delete from chat.history where thread = %(key)s)"
            " update chat.threads set assistant = null, untrusted = false where key = %(key)s"
        )


async def _create(context: Context) -> Context:
    if context.thread_id is None:
        context = replace(context, thread_id=f"thread_{secrets.token_hex(16)}")
    elif _MINTED.fullmatch(context.thread_id):
        return context
    await _sql(
        context,
        "insert into chat.threads (tenant, owner, id) values (%(tenant)s, %(owner)s, %(id)s)"
        " on conflict do nothing",
        id=_checked(context.thread_id),
    )
    return context


def _checked(thread_id: str | None) -> str:
    if not thread_id or not _ID.fullmatch(thread_id):
        rule = "A thread's ID is 1 to 128 ASCII letters, digits and any of _ . : @ -"
        raise Refusal(422, "bad_thread_id", rule)
    return thread_id


async def _sql(context: Context, query: LiteralString, **values: object) -> list[dict[str, Any]]:
    values |= {"tenant": context.caller.tenant, "owner": context.caller.name}
    pool = await context.zone.database()
    async with pool.connection() as connection, connection.cursor(row_factory=dict_row) as cursor:
        await cursor.execute(query, values)
        return await cursor.fetchall() if cursor.description else []
