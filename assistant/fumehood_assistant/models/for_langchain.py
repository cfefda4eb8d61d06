"""The gateway as a LangChain model. ChatOpenAI would load the OpenAI SDK and tiktoken, for nothing."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    BaseMessage,
    convert_to_openai_messages,
    message_chunk_to_message,
)
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

from fumehood_assistant.models.exchange import Message, Reply, exchange, reply_to
from fumehood_core.assistant.plan import ModelChoice

_STREAM = {"stream": True, "stream_options": {"include_usage": True}}


class GatewayChat(BaseChatModel):
    context: Any = Field(exclude=True, repr=False)
    choice: ModelChoice = Field(exclude=True)
    request: dict[str, Any]
    streaming: bool = False

    @property
    def _llm_type(self) -> str:
        return "fumehood-gateway"

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **options: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        chosen: Any = "required" if tool_choice == "any" else tool_choice
        if chosen not in (None, "auto", "none", "required"):
            chosen = {"type": "function", "function": {"name": chosen}}
        return self.bind(
            tools=list(map(convert_to_openai_tool, tools)) or None, tool_choice=chosen, **options
        )

    def _generate(self, *_: Any, **__: Any) -> ChatResult:
        raise NotImplementedError("Assistants run asynchronously.")

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **options: Any,
    ) -> ChatResult:
        reply = await reply_to(self.context, self.choice, self._request(messages, stop=stop, **options))
        return ChatResult(
            generations=[ChatGeneration(message=message_chunk_to_message(_end(reply, reply.text)))]
        )

    async def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **options: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        request, reply = self._request(messages, stop=stop, **options) | _STREAM, Reply()
        async with aclosing(exchange(self.context, self.choice, request, reply)) as pieces:
            async for piece in pieces:
                yield ChatGenerationChunk(message=AIMessageChunk(content=piece))
        yield ChatGenerationChunk(message=_end(reply, ""))

    def _request(self, messages: list[BaseMessage], **options: Any) -> dict[str, Any]:
        given = {name: value for name, value in options.items() if value is not None}
        return self.request | given | {"messages": list(map(_on_the_wire, messages))}


def _on_the_wire(message: BaseMessage) -> Message:
    wire: Message = convert_to_openai_messages(message)
    wire.pop("name", None)  # some providers refuse it
    for call in getattr(message, "invalid_tool_calls", ()):  # the error that answers one needs it there
        function = {"name": call["name"], "arguments": "{}"}
        wire.setdefault("tool_calls", []).append({"type": "function", "id": call["id"], "function": function})
    return wire


def _end(reply: Reply, text: str) -> AIMessageChunk:
    """Arguments that were cut off make an invalid call: LangChain would complete them, and run it."""
    calls = [
        tool_call_chunk(name=call.name, id=call.id, args=json.dumps(call.arguments), index=index)
        for index, call in reply.calls.items()
    ]
    used, made = reply.usage.input_tokens, reply.usage.output_tokens
    return AIMessageChunk(
        content=text,
        tool_call_chunks=calls,
        usage_metadata={"input_tokens": used, "output_tokens": made, "total_tokens": used + made},
        response_metadata={"finish_reason": reply.finish},
        chunk_position="last",
    )
