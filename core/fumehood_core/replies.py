"""Reads what the gateway says of any model call: the answer, what it used, or why it was refused."""

import json
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from fumehood_core.errors import ItemError
from fumehood_core.records import Usage
from fumehood_core.strings import encodable

WRONG_SETUP = ("invalid_key", "model_not_allowed", "provider_auth", "model_not_found", "insufficient_quota")
LAB_DOWN = ("gateway_unavailable", "ledger_unavailable")


@dataclass(frozen=True, slots=True)
class Refusal:
    status: int
    """0 where no reply came."""
    type: str
    message: str
    retry_after: float | None = None

    @property
    def is_rate_limit(self) -> bool:
        return self.status == 429 and self.type not in WRONG_SETUP

    @property
    def is_outage(self) -> bool:
        return self.status >= 500 or self.status == 408

    @property
    def is_too_long(self) -> bool:
        return self.type == "context_window_exceeded" or self.status == 413

    def pause_near(self, usual: float) -> float:
        return max(self.retry_after or 0, usual * random.uniform(1, 1.5))


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    tool_calls: list[tuple[str, str]]
    """Each tool's name, and its arguments as the model wrote them."""
    cut_off: bool


def completion_of(reply: Any) -> Completion:
    try:
        choice = reply["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        refusal = message.get("refusal") or (message.get("provider_specific_fields") or {}).get("refusal")
        calls = [
            (call["function"]["name"], call["function"]["arguments"])
            for call in message.get("tool_calls") or []
        ]
        completion = Completion(encodable(message.get("content")), calls, cut_off=finish == "length")
    except (LookupError, TypeError, AttributeError) as error:
        raise ItemError(
            "reply_malformed", "The model's reply was not a chat completion. Run again."
        ) from error
    if refusal or finish == "content_filter":
        raise ItemError(
            "model_refused", f"The model declined: {encodable(refusal or 'its content filter')[:300]}"
        )
    return completion


def json_in(said: str) -> Any:
    """Without structured output, a model may think aloud first, or wrap its JSON in prose or a code fence."""
    text = said if said.lstrip().startswith("{") else said.rpartition("</think>")[2]
    return json.loads(text[text.index("{") : text.rindex("}") + 1], strict=False)


def usage_of(reply: Any, cost_usd: float) -> Usage:
    tokens = (reply.get("usage") if isinstance(reply, dict) else None) or {}
    return Usage(
        model_calls=1,
        input_tokens=tokens.get("prompt_tokens") or 0,
        output_tokens=tokens.get("completion_tokens") or 0,
        cost_usd=cost_usd,
    )


def refusal_of(status: int, headers: Mapping[str, str], body: bytes) -> Refusal:
    try:
        error = json.loads(body)["error"]
        error_type, message = str(error.get("type")), str(error["message"])
        if "insufficient_quota" in (error_type, error.get("code")):
            error_type = "insufficient_quota"
    except (ValueError, LookupError, TypeError, AttributeError):
        error_type, message = "", body.decode(errors="replace")
    return Refusal(
        status, error_type, encodable(message[:500].strip()), _seconds(headers.get("Retry-After", ""))
    )


def _seconds(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
