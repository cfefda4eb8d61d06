"""Reads what the gateway says to a chat request: a completion, or one of its refusals."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from fumehood_core.errors import ItemError
from fumehood_core.records import Usage


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    tool_calls: list[tuple[str, str]]
    """Each tool's name, and its arguments as the model wrote them."""
    cut_off: bool


@dataclass(frozen=True, slots=True)
class Refusal:
    status: int
    """0 where no reply came."""
    type: str
    message: str
    retry_after: float | None = None


def usage_of(reply: Any, cost_usd: float) -> Usage:
    tokens = (reply.get("usage") if isinstance(reply, dict) else None) or {}
    return Usage(
        model_calls=1,
        input_tokens=tokens.get("prompt_tokens") or 0,
        output_tokens=tokens.get("completion_tokens") or 0,
        cost_usd=cost_usd,
    )


def completion_of(reply: Any) -> Completion:
    try:
        choice = reply["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        refusal = message.get("refusal") or (message.get("provider_specific_fields") or {}).get("refusal")
        calls = [
            (call["function"]["name"], call["function"]["arguments"])
            for call in message.get("tool_calls") or []
        ]
        completion = Completion(_text(message.get("content")), calls, cut_off=finish == "length")
    except (LookupError, TypeError, AttributeError) as error:
        raise ItemError(
            "reply_malformed", "The model's reply was not a chat completion. Run again."
        ) from error
    if refusal or finish == "content_filter":
        raise ItemError(
            "model_refused", f"The model declined: {_text(refusal or 'its content filter')[:300]}"
        )
    return completion


def refusal_of(status: int, headers: Mapping[str, str], body: bytes) -> Refusal:
    try:
        error = json.loads(body)["error"]
        error_type, message = str(error.get("type")), str(error["message"])
        if "insufficient_quota" in (error_type, error.get("code")):
            error_type = "insufficient_quota"
    except (ValueError, LookupError, TypeError, AttributeError):
        error_type, message = "", body.decode(errors="replace")
    return Refusal(status, error_type, _text(message[:500].strip()), _seconds(headers.get("Retry-After", "")))


def _seconds(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None


def _text(value: str | None) -> str:
    """JSON can spell half a surrogate pair, which no record could then hold."""
    return (value or "").encode(errors="replace").decode()
