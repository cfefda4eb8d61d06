"""Searching the caller's tenant's files, asking about them, and adding to them."""

import asyncio
from functools import partial
from typing import Annotated, TypeVar

from fastapi import APIRouter, Request, UploadFile
from fastapi import Query as InUrl
from pydantic import Field

from fumehood_assistant import guard
from fumehood_assistant.answers.asking import answer
from fumehood_assistant.api.bodies import Body
from fumehood_assistant.api.gate import Visit, Visitor, too_large
from fumehood_assistant.errors import Refusal
from fumehood_assistant.search.handlers import shown_hits
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.answering import Answer, Question
from fumehood_core.assistant.conditions import Condition
from fumehood_core.assistant.searching import Hit, Query
from fumehood_core.assistant.uploading import UPLOAD, Declined, Process, Receipt, Store
from fumehood_core.redaction.strings import map_strings

Reply = TypeVar("Reply")

router = APIRouter(tags=["files"])


class Search(Query, Body):
    pass


class Ask(Question, Body):
    pass


class SimpleSearch(Body):
    q: str = Field(min_length=1, max_length=2000)
    limit: int = Field(10, ge=1, le=100)
    kind: str | None = None


@router.post("/search")
async def search(visit: Visitor, query: Search) -> list[Hit]:
    """Passages, by their words and their meaning."""
    return await shown_hits(visit.context, query)


@router.get("/search")
async def search_by_url(visit: Visitor, query: Annotated[SimpleSearch, InUrl()]) -> list[Hit]:
    """As POST, for a quick look. A proxy may log the URL."""
    where = [Condition(field="item.kind", value=query.kind.strip().lower())] if query.kind else []
    return await search(visit, Search(text=query.q, limit=query.limit, where=where))


@router.post("/ask")
async def ask(visit: Visitor, question: Ask) -> Answer:
    """An answer with citations that code has verified."""
    return await answer(visit.context, question)


@router.post("/upload")
async def upload(visit: Visitor, request: Request, file: UploadFile) -> Receipt:
    """Adds a file to your tenant's input, runs the pipeline on it, and indexes it."""
    context = visit.context
    if not context.policy.allows_tool(UPLOAD):
        await guard.audit(context, "tool_refused", tool=UPLOAD, reason="policy")
        raise Refusal(403, "upload_denied", "The policy for your role does not allow `upload`.")
    if sum(not isinstance(part, str) for _, part in (await request.form()).multi_items()) > 1:
        raise Refusal(422, "invalid_request", "Send one file in each request.")
    item_id = await _store(visit, file)
    receipt = _unless_declined(await context.zone.host.call(Process(key=visit.key, item_id=item_id)))
    shown = receipt.model_dump(include={"result", "evidence", "summary", "error", "doubts"})
    return Receipt.model_validate(receipt.model_dump() | map_strings(shown, partial(guard.outgoing, context)))


async def _store(visit: Visit, file: UploadFile) -> str:
    context, name = visit.context, file.filename or ""
    if (file.size or 0) > visit.upload_bytes:
        raise too_large(visit.upload_bytes)
    await guard.audit(context, UPLOAD, name=name, bytes=file.size)
    async with await context.zone.part(_one_file_in_memory):
        request = Store(key=visit.key, name=name, data=await file.read())
        return _unless_declined(await context.zone.host.call(request))


async def _one_file_in_memory(zone: Zone) -> asyncio.Lock:
    return asyncio.Lock()


def _unless_declined(reply: Reply | Declined) -> Reply:
    if isinstance(reply, Declined):
        raise Refusal(reply.status, reply.code, reply.message)
    return reply
