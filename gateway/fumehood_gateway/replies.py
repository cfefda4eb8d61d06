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
    usage = usage_in(message)
    if usage and message.get("system_fingerprint") == "fp_ollama" and _was_truncated(usage["prompt_tokens"]):
        problem = "Ollama dropped part of the prompt to fit its context. Raise OLLAMA_CONTEXT_LENGTH."
        raise Refusal(400, "context_window_exceeded", problem, maybe_billed=True)
    return Reply(body, usage, deployment_id)


def _was_truncated(prompt_tokens: int) -> bool:
    """Ollama cuts a long prompt to its window, or to half of it, and answers 200. Only the count tells."""
    return any(abs(prompt_tokens - 2**power) <= 4 for power in range(11, 21))
