"""Reads what the gateway says of any model call: what it used, or why it was refused."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from fumehood_core.records import Usage

WRONG_SETUP = ("invalid_key", "model_not_allowed", "provider_auth", "model_not_found", "insufficient_quota")
LAB_DOWN = ("gateway_unavailable", "ledger_unavailable")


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


def refusal_of(status: int, headers: Mapping[str, str], body: bytes) -> Refusal:
    try:
        error = json.loads(body)["error"]
        error_type, message = str(error.get("type")), str(error["message"])
        if "insufficient_quota" in (error_type, error.get("code")):
            error_type = "insufficient_quota"
    except (ValueError, LookupError, TypeError, AttributeError):
        error_type, message = "", body.decode(errors="replace")
    return Refusal(status, error_type, whole(message[:500].strip()), _seconds(headers.get("Retry-After", "")))


def _seconds(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None


def whole(value: str | None) -> str:
    """JSON can spell half a surrogate pair, which no record could then hold."""
    return (value or "").encode(errors="replace").decode()
