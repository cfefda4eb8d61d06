"""What either lane brings back from a model."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from fumehood_gateway.refusals import Refusal


@dataclass
class Reply:
    body: bytes
    """For a stream, only the end that has not been relayed yet."""
    usage: dict[str, Any] | None
    deployment_id: str | None = None


def usage_in(message: Any) -> dict[str, Any] | None:
    """None unless the provider really counted: LiteLLM fills a missing count with zeros."""
    usage = message.get("usage") if isinstance(message, dict) else None
    if not isinstance(usage, dict):
        return None
    counts = [usage.get(name) or 0 for name in ("prompt_tokens", "completion_tokens", "total_tokens")]
    return usage if all(isinstance(count, int) and count >= 0 for count in counts) and counts[0] else None


def whole_reply(body: bytes, deployment_id: str | None = None) -> Reply:
    try:
        message = from_json(body)
    except ValueError:
        message = None
    if not isinstance(message, dict) or not ("choices" in message or "data" in message):
        start = body[:200].decode(errors="replace")
        problem = f"The provider's reply is not in OpenAI's format. Check the base URL. It begins: {start}"
        raise Refusal(502, "provider_error", problem, maybe_billed=True)
    return Reply(body, usage_in(message), deployment_id)
