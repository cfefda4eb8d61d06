"""Before an assistant starts on a message: a long thread is summarised, and the question sharpened."""

from typing import Any

from langchain_core.messages import AnyMessage, HumanMessage, RemoveMessage
from langchain_core.messages.utils import count_tokens_approximately

from fumehood_assistant.chat.job import last_asked
from fumehood_assistant.chat.sitting import Sitting
from fumehood_assistant.chat.state import State, consult, conversation
from fumehood_assistant.chat.wording import SHARPEN, SUMMARISE, transcript
from fumehood_core.assistant.roster import Assistant

LONGEST_SUMMARY = 8000
LONGEST_QUOTED = 4000
"""Of each message that is summarised, or that gives a question its context."""
SHARPENED_WITH = 6


async def summarise(state: State, sitting: Sitting, assistant: Assistant, most: int) -> dict[str, Any]:
    """Does nothing while the turns before this one have at most `most` tokens."""
    earlier = state["messages"][: last_asked(state["messages"])]
    if not sitting.thread or count_tokens_approximately(earlier) <= most:
        return {}
    old = earlier[: _start_of_recent(earlier, most // 3)]
    before = f"Summary of what came before: {state['summary']}\n\n" if state.get("summary") else ""
    text = before + transcript(old, longest=LONGEST_QUOTED)
    if not (summary := await consult(sitting, assistant.helper_model, SUMMARISE, text)):
        return {}  # the next turn tries again
    return {"summary": summary[:LONGEST_SUMMARY], "messages": [RemoveMessage(str(m.id)) for m in old]}


def _start_of_recent(messages: list[AnyMessage], tokens: int) -> int:
    """Whole turns are kept, so that no tool's result loses its call."""
    start = len(messages)
    for number in reversed(range(start)):
        tokens -= count_tokens_approximately([messages[number]])
        if tokens < 0:
            break
        if isinstance(messages[number], HumanMessage):
            start = number
    return start


async def sharpen(state: State, sitting: Sitting, assistant: Assistant) -> list[AnyMessage]:
    """The user's own words stay, in case the model has lost something of them."""
    if not assistant.sharpen:
        return []
    recent = transcript(conversation(state)[-SHARPENED_WITH:], longest=LONGEST_QUOTED)
    sharper, asked = await consult(sitting, assistant.helper_model, SHARPEN, recent), state["messages"][-1]
    return [HumanMessage(f"{asked.text}\n\n(In other words: {sharper})", id=asked.id)] if sharper else []
