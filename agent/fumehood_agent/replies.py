"""Reads a chat completion."""

from dataclasses import dataclass
from typing import Any

from fumehood_core.errors import ItemError
from fumehood_core.replies import whole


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
        completion = Completion(whole(message.get("content")), calls, cut_off=finish == "length")
    except (LookupError, TypeError, AttributeError) as error:
        raise ItemError(
            "reply_malformed", "The model's reply was not a chat completion. Run again."
        ) from error
    if refusal or finish == "content_filter":
        raise ItemError(
            "model_refused", f"The model declined: {whole(refusal or 'its content filter')[:300]}"
        )
    return completion
