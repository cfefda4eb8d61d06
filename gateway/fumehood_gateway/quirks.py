"""Learns from a model's refusals which parameters it rejects, and leaves them out from then on."""

import json
import re
from typing import Any

from fumehood_gateway.refusals import Refusal

_DISPENSABLE = (
    "temperature",
    "top_p",
    "seed",
    "frequency_penalty",
    "presence_penalty",
    "parallel_tool_calls",
    "reasoning_effort",
)
# A value out of range matches none of these: one caller's mistake must not change everyone's calls.
_REJECTED = re.compile(
    r"unsupported|not support|n't support|deprecated|unavailable|not available|not allowed|not permitted"
    r"|unrecognized|unknown (field|param|variant)|must be (one of|')"
)


class Quirks:
    def __init__(self, *, takes_a_schema: bool) -> None:
        # Where LiteLLM would drop the schema without a word, the prompt carries it from the start.
        self._rejected: set[str] = set() if takes_a_schema else {"json_schema", "json_object"}

    def adapt(self, body: dict[str, Any]) -> dict[str, Any]:
        if not self._rejected:
            return body
        adapted = {name: value for name, value in body.items() if name not in self._rejected}
        if "max_tokens" in self._rejected and "max_tokens" in body:
            adapted["max_completion_tokens"] = body["max_tokens"]
        wanted = body.get("response_format", {})
        if wanted.get("type") in self._rejected:
            schema = wanted.get("json_schema", {}).get("schema", {"type": "object"})
            adapted["messages"] = _asking_for(schema, body["messages"])
            adapted["response_format"] = {"type": "json_object"}
            if "json_object" in self._rejected:
                del adapted["response_format"]
        return adapted

    def learn(self, sent: dict[str, Any], refusal: Refusal) -> bool:
        """Whether the call is worth adapting and sending again."""
        said = refusal.message.lower()
        if refusal.type != "provider_error" or refusal.status not in (400, 422) or not _REJECTED.search(said):
            return False
        named = {name for name in _DISPENSABLE if name in sent and re.search(rf"\b{name}\b", said)}
        if "max_tokens" in sent and "max_completion_tokens" in said:
            named.add("max_tokens")
        format_type = sent.get("response_format", {}).get("type", "text")
        if format_type != "text" and re.search("response.format|json.(schema|object|mode)", said):
            named.add(format_type)
        if "invalid schema" in said:
            return False
        self._rejected |= named
        return bool(named)


def _asking_for(schema: object, messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    request = f"Answer with JSON alone, which follows this JSON schema: {json.dumps(schema)}"
    first = messages[0]
    if first["role"] == "system" and isinstance(first.get("content"), str):  # some templates allow only one
        return [{**first, "content": f"{first['content']}\n\n{request}"}, *messages[1:]]
    return [{"role": "system", "content": request}, *messages]
