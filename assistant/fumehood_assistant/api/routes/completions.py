"""The assistants as models of OpenAI's chat API. The client keeps the conversation, so there is no thread."""

import json
import secrets
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response, StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from fumehood_assistant.api.bodies import Body
from fumehood_assistant.api.gate import Visit, Visitor
from fumehood_assistant.api.responses import failure, refusal_for
from fumehood_assistant.api.routes.chat import turn_of
from fumehood_assistant.chat.conversation import complete
from fumehood_assistant.errors import Refusal
from fumehood_core.assistant.chat import Event, Step, Text, Turn, Utterance

router = APIRouter(prefix="/v1", tags=["OpenAI's API"])


class Part(BaseModel):
    type: str
    text: str | None = None


class Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        if not isinstance(self.content, list):
            return self.content or ""
        unseen = "[An attachment that the assistant cannot see.]"
        return "\n".join(unseen if part.text is None else part.text for part in self.content)


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class Completion(Body):
    """Other fields are ignored: the assistant's own model, tools and sampling apply."""

    model_config = ConfigDict(extra="ignore")

    model: str = Field(description="An assistant's name.")
    messages: list[Message] = Field(min_length=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None


@router.get("/models")
async def list_models(visit: Visitor) -> dict[str, Any]:
    return {"object": "list", "data": list(_models(visit).values())}


@router.get("/models/{name}")
async def read_model(visit: Visitor, name: str) -> dict[str, Any]:
    models = _models(visit)
    if not (model := models.get(name.strip().lower())):
        raise Refusal(404, "model_not_found", f"There is no such assistant. Use: {', '.join(models)}.")
    return model


@router.post("/chat/completions")
async def create_completion(visit: Visitor, body: Completion) -> Response:
    name = (await read_model(visit, body.model))["id"]
    said = [
        Utterance(role=message.role, content=message.text)
        for message in body.messages
        if (message.role == "user" or message.role == "assistant") and message.text
    ]
    system = "\n\n".join(each.text for each in body.messages if each.role in ("system", "developer"))
    events = complete(visit.context, name, said, system or None)
    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": name}
    if body.stream:
        with_usage = bool(body.stream_options and body.stream_options.include_usage)
        first = await anext(events)  # until now, a refusal can still have its status
        return StreamingResponse(
            _stream(first, events, head | {"object": "chat.completion.chunk"}, with_usage),
            media_type="text/event-stream",
            headers={"x-accel-buffering": "no"},
        )
    turn = await turn_of(events)
    choice = {"index": 0, "message": {"role": "assistant", "content": turn.response}, "finish_reason": "stop"}
    return JSONResponse(head | {"object": "chat.completion", "choices": [choice], "usage": _usage(turn)})


async def _stream(
    event: Event, rest: AsyncGenerator[Event, None], head: dict[str, Any], with_usage: bool
) -> AsyncGenerator[str, None]:
    def chunk(finish_reason: str | None = None, **delta: str) -> str:
        return _data(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})

    async with aclosing(rest):
        yield chunk(role="assistant", content="")
        try:
            while isinstance(event, Text | Step):
                yield chunk(content=event.text) if isinstance(event, Text) else ": working\n\n"
                event = await anext(rest)
        except Exception as error:
            yield _data(failure(refusal_for(error)))
            return
        yield chunk("stop")
        if with_usage:
            yield _data(head | {"choices": [], "usage": _usage(event)})
        yield "data: [DONE]\n\n"


def _models(visit: Visit) -> dict[str, dict[str, Any]]:
    """The entry assistant comes first, where a front end looks for its default."""
    roster = visit.context.zone.plan.roster
    assert roster
    names = [roster.entry, *roster.assistants]
    return {name: {"id": name, "object": "model", "created": 0, "owned_by": "fumehood"} for name in names}


def _usage(turn: Turn) -> dict[str, int]:
    sent, received = turn.input_tokens, turn.output_tokens
    return {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received}


def _data(payload: dict[str, Any]) -> str:
    return f"data: {json.dumps(payload)}\n\n"
