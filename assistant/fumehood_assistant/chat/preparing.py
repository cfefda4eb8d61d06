"""Before an assistant starts on a message: a long thread is summarised, and the question sharpened."""

from typing import Any

from langchain_core.messages import AnyMessage, BaseMessage, HumanMessage, RemoveMessage
from langchain_core.messages.utils import count_tokens_approximately, trim_messages

from fumehood_assistant.chat.job import last_asked
from fumehood_assistant.chat.sitting import Sitting
from fumehood_assistant.chat.state import State, consult, conversation
from fumehood_assistant.chat.wording import SHARPEN, SUMMARISE, transcript
from fumehood_assistant.errors import Refusal
from fumehood_core.assistant.chat import LONGEST_MESSAGE
from fumehood_core.assistant.roster import Assistant

LONGEST_SUMMARY = 8000
LONGEST_RESULT = 4000
LONGEST_QUOTED = (LONGEST_MESSAGE, 4000, 400)
"""Of each message that is summarised: whole, unless that is too much for the model."""
SHARPENED_WITH = 6


async def summarise(state: State, sitting: Sitting, assistant: Assistant, most: int) -> dict[str, Any]:
    """Does nothing while the turns before this one have at most `most` tokens."""
    earlier = state["messages"][: last_asked(state["messages"])]
    if not sitting.thread or count_tokens_approximately(earlier) <= most:
        return {}
    kept = {message.id for message in _recent(earlier, most // 3)}
    old = [message for message in earlier if message.id not in kept]
    if not (summary := await _summary_of(old, state.get("summary", ""), sitting, assistant)):
        return {}  # the next turn tries again
    return {"summary": summary[:LONGEST_SUMMARY], "messages": [RemoveMessage(str(m.id)) for m in old]}


def _recent(messages: list[AnyMessage], tokens: int) -> list[BaseMessage]:
    """The last questions and answers that fit, without the tool calls between them."""
    spoken = [m for m in messages if m.type != "tool" and not getattr(m, "tool_calls", None)]
    return trim_messages(
        spoken, max_tokens=tokens, token_counter=count_tokens_approximately, start_on="human"
    )


async def _summary_of(old: list[AnyMessage], before: str, sitting: Sitting, assistant: Assistant) -> str:
    opening = f"Summary of what came before: {before}\n\n" if before else ""
    for longest in LONGEST_QUOTED:
        text = opening + transcript(
            sitting.context, old, longest=longest, longest_result=min(longest, LONGEST_RESULT)
        )
        try:
            return await consult(sitting, assistant.helper_model, SUMMARISE, text)
        except Refusal as refusal:
            if refusal.code != "prompt_too_long":
                raise
    return ""


async def sharpen(state: State, sitting: Sitting, assistant: Assistant) -> list[AnyMessage]:
    """The user's own words stay, in case the model has lost something of them."""
    if not assistant.sharpen:
        return []
    seen = conversation(state)
    *_, asked = recent = seen[: last_asked(seen) + 1][-SHARPENED_WITH:]
    text = transcript(sitting.context, recent, longest_result=LONGEST_RESULT)
    sharper = await consult(sitting, assistant.helper_model, SHARPEN, text)
    if not sharper:
        return []
    sitting.show(assistant.name, "sharpen", sharper)
    return [HumanMessage(f"{asked.text}\n\n(In other words: {sharper})", id=asked.id)]
