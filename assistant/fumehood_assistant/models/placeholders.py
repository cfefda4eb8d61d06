"""What a model sees in place of personal data, and what a tool gets in place of a placeholder."""

import copy
import json
from functools import partial
from typing import Any

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_core.assistant.plan import ModelChoice
from fumehood_core.plugins import assistant_tool_names
from fumehood_core.redaction.redactor import Redactor
from fumehood_core.strings import map_strings


class Placeholders:
    """For one call. It keeps nothing: a thread's messages hold the values, and a secret fixes the tags."""

    def __init__(self, context: Context, choice: ModelChoice, redactor: Redactor) -> None:
        self._context, self._choice = context, choice
        self._typed, self._read = copy.deepcopy(redactor), copy.deepcopy(redactor)

    def hide(self, message: dict[str, Any]) -> dict[str, Any]:
        redact = partial(self._redact, self._typed if message["role"] == "user" else self._read)
        content = message.get("content")
        if isinstance(content, list) and any(part["type"] != "text" for part in content):
            raise Refusal(403, "cannot_redact", "A picture cannot be redacted, so your policy allows none.")
        hidden = {**message, "content": map_strings(content, redact)}
        if calls := message.get("tool_calls"):
            hidden["tool_calls"] = [{**call, "function": self._hide_call(call["function"])} for call in calls]
        return hidden

    def _redact(self, redactor: Redactor, text: str) -> str:
        """What the caller typed was restored for a tool, and comes back in its arguments and its result."""
        return self._typed.hide_known(redactor.redact(text))

    def _hide_call(self, function: dict[str, str]) -> dict[str, str]:
        arguments = map_strings(json.loads(function["arguments"]), partial(self._redact, self._read))
        return {**function, "arguments": json.dumps(arguments, ensure_ascii=False)}

    async def restore(self, tool: str, arguments: Any) -> Any:
        """What the caller typed goes to any tool. What was read goes only to a tool that reads.

        One that acts would show it in the approval, and could carry it out of the lab.
        """
        typed = map_strings(arguments, self._typed.restore)
        every = map_strings(typed, self._read.restore_if_found_again)
        return every if every != typed and await self._only_reads(tool) else typed

    async def _only_reads(self, name: str) -> bool:
        from fumehood_assistant.tools.registry import find_tools

        if name not in assistant_tool_names():
            return False
        return all(tool.effect == "reads" for tool in await find_tools(self._context, self._choice, [name]))
