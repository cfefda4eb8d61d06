"""Makes a model's reply safe to keep and to act on, whatever the provider sent."""

import json
import re
import uuid
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage

from fumehood_assistant.chat.checkpoints import SERIALISER
from fumehood_core.strings import storable

NO_ANSWER = "The model gave no answer. Try again, or put it another way."
OUT_OF_STEPS = (
    "I reached my limit of steps before I had an answer. Ask for less at once, or tell me to go on."
)
CUT_OFF = "\n\n[Cut off at the cap on output tokens.]"
MALFORMED = "Error: not run, because the arguments were not one complete JSON object."
TOO_MANY = "Error: not run, because you have reached your limit of tool calls."


def tidy(reply: AIMessage, calls_left: int, *, last: bool) -> list[BaseMessage]:
    """The reply, then an error for each call that must not run."""
    text, cut_off = storable(reply.text), reply.response_metadata.get("finish_reason") == "length"
    asked: list[Any] = [] if last else [*reply.tool_calls, *reply.invalid_tool_calls]
    if not asked:
        text = text + CUT_OFF * cut_off if text.strip() else OUT_OF_STEPS if last else NO_ANSWER
    calls: dict[str, ToolCall] = {}
    errors: list[BaseMessage] = []
    for number, call in enumerate(asked[: calls_left + 1]):
        id = storable(call["id"]) if call["id"] and storable(call["id"]) not in calls else uuid.uuid4().hex
        # A stream that is cut off is parsed as far as it got, which would run half a call.
        whole = not cut_off and _can_be_shown(call["args"])
        # An invented name stays in the thread, and must be one that OpenAI's API would take back.
        name = re.sub(r"[^\w-]", "_", call["name"] or "_", flags=re.ASCII)[:64]
        calls[id] = ToolCall(id=id, name=name, args=call["args"] if whole else {}, type="tool_call")
        if number == calls_left or not whole:
            errors.append(ToolMessage(TOO_MANY if whole else MALFORMED, tool_call_id=id, name=name))
    # A new ID too: a message with the ID of an earlier one would replace it.
    return [AIMessage(text, id=uuid.uuid4().hex, tool_calls=list(calls.values())), *errors]


def _can_be_shown(arguments: object) -> bool:
    """NaN, half a character or a vast number would reach the tool otherwise than it was shown."""
    try:
        shown = json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()
        kept = SERIALISER.loads_typed(SERIALISER.dumps_typed(arguments))
    except (TypeError, ValueError, RecursionError):
        return False
    return isinstance(arguments, dict) and kept == json.loads(shown)
