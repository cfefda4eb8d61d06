"""Streams the answer, and not what a model mutters before it calls a tool."""

from typing import Any

from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.messages import AIMessage

from fumehood_assistant.chat.sitting import Sitting
from fumehood_core.strings import storable

LONGEST_MUTTER = 200
"""Nothing tells the two apart until a call begins. A longer text is taken for a part of the answer."""


class Speech(AsyncCallbackHandler):
    raise_error = True

    def __init__(self, sitting: Sitting, *, may_call: bool) -> None:
        self._sitting = sitting
        self._patience = LONGEST_MUTTER if may_call else 0
        self._held: list[str] = []
        self._heard = 0
        self._spoke = False

    async def on_llm_new_token(self, token: Any, *, chunk: Any = None, **_: Any) -> None:
        self._held.append(storable(chunk.text))
        self._heard += len(chunk.text)
        if self._heard > self._patience and (self._spoke or chunk.text.strip()):
            self._release()

    def end(self, reply: AIMessage) -> None:
        """`reply` is as it will be kept, which may add to what was heard."""
        if reply.tool_calls:
            self._held = ["\n\n"] if self._spoke else []
        elif self._spoke or "".join(self._held).strip():
            self._held.append(reply.text[self._heard :])
        else:
            self._held = [reply.text]
        self._release()

    def _release(self) -> None:
        for piece in self._held:
            self._sitting.say(piece)
        self._held, self._spoke = [], True
