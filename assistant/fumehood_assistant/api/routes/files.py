"""Searching the caller's tenant's files, asking about them, and adding to them."""

import asyncio
from functools import partial
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Request, UploadFile
from fastapi import Query as InUrl
from pydantic import Field, model_validator

from fumehood_assistant import guard
from fumehood_assistant.answers.asking import answer
from fumehood_assistant.api.bodies import Body
from fumehood_assistant.api.gate import Visit, Visitor, too_large
from fumehood_assistant.errors import Refusal
from fumehood_assistant.search.handlers import shown_hits
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.answering import Answer, Question
from fumehood_core.assistant.conditions import parse_condition
from fumehood_core.assistant.searching import LONGEST_QUERY, MOST_HITS, Hit, Query
from fumehood_core.assistant.uploading import UPLOAD, Declined, Process, Receipt, Store
from fumehood_core.errors import SetupError
from fumehood_core.strings import map_strings

Reply = TypeVar("Reply")
_TEXT_NAMES = ("query", "question", "q")

router = APIRouter(tags=["files"])


class Typed(Body):
    """Takes a request as the command line and the MCP server do."""

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, sent: Any) -> Any:
        if not isinstance(sent, dict):
            return sent
        body = dict(sent)
        if "text" not in body and (name := next((each for each in _TEXT_NAMES if each in body), None)):
            body["text"] = body.pop(name)
        if isinstance(where := body.get("where") or [], list):
            body["where"] = list(map(_condition, where))
            if (kind := body.pop("kind", None)) is not None:
                body["where"].append({"field": "item.kind", "value": kind})
        return body


class Search(Query, Typed):
    """`text` may be named `query`. `where` also takes tests such as "total>100", and `kind` adds one."""


class Ask(Question, Typed):
    """`text` may be named `question`. `where` and `kind` are as for a search."""


class SimpleSearch(Body):
    q: str = Field(min_length=1, max_length=LONGEST_QUERY)
    limit: int = Field(10, ge=1, le=MOST_HITS)
    kind: str | None = None


def _condition(sent: Any) -> Any:
    try:
        return parse_condition(sent) if isinstance(sent, str) else sent
    except SetupError:  # its message quotes the request
        raise ValueError('each of `where` must be one test, such as "total>100"') from None


@router.post("/search")
async def search(visit: Visitor, query: Search) -> list[Hit]:
    """Passages, by their words and their meaning."""
    return await shown_hits(visit.context, query)


@router.get("/search")
async def search_by_url(visit: Visitor, query: Annotated[SimpleSearch, InUrl()]) -> list[Hit]:
    """As POST, for a quick look. A proxy may log the URL."""
    return await search(visit, Search.model_validate(query.model_dump()))


@router.post("/ask")
async def ask(visit: Visitor, question: Ask) -> Answer:
    """An answer with citations that code has verified."""
    return await answer(visit.context, question)


@router.post("/upload")
async def upload(visit: Visitor, request: Request, file: UploadFile) -> Receipt:
    """Adds a file to your tenant's input, runs the pipeline on it, and indexes it."""
    context = visit.context
    await guard.require_tool(context, UPLOAD)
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
