"""One chat call, whole or streamed, in OpenAI's format."""

import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import Any

import aiohttp

from fumehood_assistant import tracing
from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.guard.redacting import redactor
from fumehood_assistant.models.gateway import broken_reply, post
from fumehood_assistant.models.prices import list_cost
from fumehood_assistant.zone import Zone
from fumehood_core import replies, wiring
from fumehood_core.assistant.plan import ModelChoice
from fumehood_core.records import NO_USAGE, Usage
from fumehood_core.strings import encodable, map_strings

Message = dict[str, Any]

MAX_TOKENS = 4096
PATIENCE_SECONDS = 30
LONGEST_EVENT_BYTES = 16 << 20


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    written: str = ""
    arguments: dict[str, Any] | None = None
    """None if what was written is not a whole JSON object."""


@dataclass
class Reply:
    text: str = ""
    calls: dict[int, ToolCall] = field(default_factory=dict)
    finish: str | None = None
    usage: Usage = NO_USAGE


async def reply_to(context: Context, choice: ModelChoice, request: dict[str, Any]) -> Reply:
    reply = Reply()
    async for _ in exchange(context, choice, request, reply):
        pass
    return reply


async def exchange(
    context: Context, choice: ModelChoice, request: dict[str, Any], reply: Reply
) -> AsyncGenerator[str, None]:
    """Yields the text as it comes, and fills in `reply`."""
    request = {"max_tokens": MAX_TOKENS} | {
        name: value for name, value in request.items() if value is not None
    }
    placeholders = redacting = None
    if hider := redactor(context):
        from fumehood_assistant.models.placeholders import Placeholders
        from fumehood_core.redaction.stream import RedactingStream

        placeholders, redacting = Placeholders(context, choice, hider), RedactingStream(hider)
        request["messages"] = list(map(placeholders.hide, request["messages"]))
    with await tracing.span(context, "model", "generation", leaf=True, model=choice.model) as span:
        async with aclosing(_streamed_if_it_can(context, choice, request, reply)) as pieces:
            async for piece in pieces:
                if shown := redacting.feed(piece) if redacting else piece:
                    reply.text += shown
                    yield shown
        if redacting and (shown := redacting.finish()):
            reply.text += shown
            yield shown
        span.attributes |= reply.usage.model_dump(exclude={"model_calls"})
        if request.get("stream") and context.zone.plan.trace == "langfuse":
            span.attributes["cost_usd"] = await list_cost(context, choice, reply.usage)
        if context.zone.plan.trace_prompts:
            span.attributes |= {
                "input": map_strings(request["messages"], encodable),
                "output": reply.text,
            }
    for call in reply.calls.values():
        with suppress(ValueError, RecursionError):
            if isinstance(given := json.loads(call.written or "{}", strict=False), dict):
                given = map_strings(given, encodable)
                call.arguments = await placeholders.restore(call.name, given) if placeholders else given


async def _can_stream(zone: Zone) -> dict[str, bool]:
    """By model, as its first reply with any content showed."""
    return {}


async def _streamed_if_it_can(
    context: Context, choice: ModelChoice, request: dict[str, Any], reply: Reply
) -> AsyncGenerator[str, None]:
    """LiteLLM gives an empty stream for a server that ignores `stream`."""
    can_stream, spoke = await context.zone.part(_can_stream), False
    if request.get("stream") and can_stream.get(choice.model, True):
        async with aclosing(_receive(context, choice, request, reply)) as pieces:
            async for piece in pieces:
                spoke = True
                yield piece
        if spoke or reply.calls or reply.finish == "length":
            can_stream[choice.model] = True
        if can_stream.get(choice.model):
            return
    whole = {name: value for name, value in request.items() if name not in ("stream", "stream_options")}
    text = "".join([piece async for piece in _receive(context, choice, whole, reply)])
    if request.get("stream") and (text or reply.calls):
        can_stream.setdefault(choice.model, False)
    yield text


async def _receive(
    context: Context, choice: ModelChoice, request: dict[str, Any], reply: Reply
) -> AsyncGenerator[str, None]:
    streamed = request.get("stream")
    async with post(context, choice, "/v1/chat/completions", request, PATIENCE_SECONDS) as response:
        try:
            async for event in _events(response) if streamed else _whole(response):
                if event.get("usage"):
                    reply.usage = replies.usage_of(event, float(response.headers.get(wiring.COST_HEADER, 0)))
                for said in event["choices"][:1]:
                    reply.finish = said.get("finish_reason") or reply.finish
                    part = said.get("delta" if streamed else "message") or {}
                    if part.get("refusal") or reply.finish == "content_filter":
                        raise Refusal(502, "model_refused", f"{choice.model} declined to answer.")
                    _add_calls(reply, part.get("tool_calls") or [])
                    if text := encodable(part.get("content")):
                        yield text
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise broken_reply(choice) from error
    if streamed and not reply.finish:
        raise broken_reply(choice)


def _add_calls(reply: Reply, pieces: list[dict[str, Any]]) -> None:
    for number, piece in enumerate(pieces):
        call = reply.calls.setdefault(piece.get("index", number), ToolCall())
        function = piece.get("function") or {}
        call.id = call.id or encodable(piece.get("id"))
        call.name = call.name or encodable(function.get("name"))
        call.written += function.get("arguments") or ""


async def _whole(response: aiohttp.ClientResponse) -> AsyncIterator[Any]:
    yield json.loads(await response.read())


async def _events(response: aiohttp.ClientResponse) -> AsyncIterator[Any]:
    """An error in mid-stream is an event without `choices`."""
    while line := await response.content.readline(max_line_length=LONGEST_EVENT_BYTES):
        if line.startswith(b"data: {"):
            yield json.loads(line.removeprefix(b"data: "))
