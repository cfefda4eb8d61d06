"""The LangChain agent that takes a blind specialist from its first turn to its sentence."""

from contextvars import ContextVar
from functools import cached_property
from typing import Any, Self

from langchain.agents.factory import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool

from fumehood_agent.blind import NO_ARGUMENTS, Conversation, describe
from fumehood_agent.desk import Desk
from fumehood_core.pipeline import Blind
from fumehood_core.records import Answer

# The agent is built once and serves many items at a time.
_conversation: ContextVar[Conversation] = ContextVar("conversation")


class ToolLoop:
    def __init__(self, specialist: Blind) -> None:
        self._specialist = specialist

    async def answer(self, desk: Desk) -> Answer:
        conversation = Conversation(self._specialist, desk)
        _conversation.set(conversation)
        state = await self._agent.ainvoke(
            {"messages": conversation.opening}, {"recursion_limit": 2 * desk.limits.steps + 2}
        )
        return conversation.answer(state["messages"][-1].text)

    @cached_property
    def _agent(self) -> Any:
        return create_agent(_GatewayChat(), list(map(_tool, self._specialist.tools)), checkpointer=False)


class _GatewayChat(BaseChatModel):
    """Sends LangChain's calls the way that readers' go, so that sharing, pacing and retries exist once."""

    @property
    def _llm_type(self) -> str:
        return "fumehood-gateway"

    def bind_tools(self, tools: Any, **_: Any) -> Self:
        return self

    def _generate(self, *_: Any, **__: Any) -> ChatResult:
        raise NotImplementedError("Specialists run asynchronously.")

    async def _agenerate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        conversation = _conversation.get()
        text, tools = await conversation.ask(convert_to_openai_messages(messages))
        # Our own IDs, nine characters as the strictest provider wants, keep equal conversations equal.
        calls = [
            {"name": tool, "args": {}, "id": f"call{conversation.steps:03}{number:02}"}
            for number, tool in enumerate(tools)
        ]
        return ChatResult(generations=[ChatGeneration(message=AIMessage(text, tool_calls=calls))])


def _tool(name: str) -> StructuredTool:
    async def use() -> str:
        return await _conversation.get().use(name)

    return StructuredTool(name=name, description=describe(name), args_schema=NO_ARGUMENTS, coroutine=use)
