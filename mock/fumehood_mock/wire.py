"""Requests and replies in the shapes of OpenAI's API."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

CHARACTERS_PER_TOKEN = 4
TOKENS_PER_PICTURE = 85


@dataclass(frozen=True, slots=True)
class Said:
    """One turn of the model's."""

    text: str = ""
    calls: tuple[tuple[str, str], ...] = ()
    """Tools, each with its arguments as JSON."""
    cut_off: bool = False


class Refusal(Exception):
    """An HTTP error."""

    def __init__(
        self, status: int, message: str, code: str | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after
        kind = "server_error" if status >= 500 else "invalid_request_error"
        self.body = {"error": {"message": message, "type": kind, "param": None, "code": code}}


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def count_tokens(text: str) -> int:
    return -(-len(text) // CHARACTERS_PER_TOKEN)


def completion(request: Json, said: Said) -> Json:
    said = _within_cap(said, request.get("max_completion_tokens") or request.get("max_tokens"))
    message: Json = {"role": "assistant", "content": said.text or (None if said.calls else "")}
    if said.calls:
        turn = len(request["messages"])
        message["tool_calls"] = [
            {
                "id": f"call_{turn}_{number}",
                "type": "function",
                "function": {"name": tool, "arguments": given},
            }
            for number, (tool, given) in enumerate(said.calls)
        ]
    finish = "length" if said.cut_off else "tool_calls" if said.calls else "stop"
    read, written = _prompt_tokens(request), _written_tokens(said)
    return {
        "id": "chatcmpl-mock",
        "object": "chat.completion",
        "created": 1,
        "model": request.get("model", "mock-model"),
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }


def stream_events(request: Json, whole: Json) -> Iterator[bytes]:
    """A completion as server-sent events, a word at a time."""
    choice = whole["choices"][0]
    deltas: list[Json] = [{"role": "assistant", "content": ""}]
    deltas += [{"content": word} for word in re.findall(r"\S+\s*|\s+", choice["message"]["content"] or "")]
    deltas += [
        {"tool_calls": [{"index": number, **call}]}
        for number, call in enumerate(choice["message"].get("tool_calls", []))
    ]
    chunks: list[Json] = [{"choices": [{"index": 0, "delta": d, "finish_reason": None}]} for d in deltas]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]})
    if (request.get("stream_options") or {}).get("include_usage"):
        chunks.append({"choices": [], "usage": whole["usage"]})
    head = {"id": whole["id"], "object": "chat.completion.chunk", "created": 1, "model": whole["model"]}
    for chunk in chunks:
        yield f"data: {json.dumps(head | chunk)}\n\n".encode()
    yield b"data: [DONE]\n\n"


def _within_cap(said: Said, most_tokens: int | None) -> Said:
    if most_tokens is None or _written_tokens(said) <= most_tokens:
        return said
    return Said(said.text[: most_tokens * CHARACTERS_PER_TOKEN], cut_off=True)


def _written_tokens(said: Said) -> int:
    return count_tokens(said.text + "".join(tool + given for tool, given in said.calls))


def _prompt_tokens(request: Json) -> int:
    tools = json.dumps(request.get("tools"), ensure_ascii=False, separators=(",", ":"))
    tokens = count_tokens(tools) if request.get("tools") else 0
    for message in request["messages"]:
        tokens += count_tokens(text_of(message))
        if isinstance(message.get("content"), list):
            tokens += TOKENS_PER_PICTURE * sum("image_url" in part for part in message["content"])
    return tokens
