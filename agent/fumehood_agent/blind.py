"""A blind specialist: a LangChain agent that is told the kind, and sees only numbers from its tools."""

import json
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool

from fumehood_agent.desk import Desk
from fumehood_agent.replies import Completion
from fumehood_core.errors import ItemError
from fumehood_core.kinds import MEASURING_TOOLS
from fumehood_core.measurements import for_model
from fumehood_core.pipeline import Blind, fill_summary
from fumehood_core.records import Answer, Turn

# No model ever names a file: the tool acts on the item at hand.
_NO_ARGUMENTS = {"type": "object", "properties": {}, "additionalProperties": False}


@dataclass
class _Work:
    desk: Desk
    result: dict[str, Any] = field(default_factory=dict)
    steps: int = 0


# The agent is built once and serves many items at a time.
_work: ContextVar[_Work] = ContextVar("work")


class BlindAgent:
    def __init__(self, specialist: Blind) -> None:
        self._specialist = specialist
        # With a template there is nothing left for the model to say after the tool.
        tools = [_tool(name, ends=specialist.summary is not None) for name in specialist.tools]
        self._agent = create_agent(_GatewayChat(), tools, system_prompt=specialist.prompt, checkpointer=False)

    async def answer(self, desk: Desk) -> Answer:
        work = _Work(desk)
        _work.set(work)
        question = f"The item's kind is {desk.kind}."
        desk.transcript += [
            Turn(role="system", content=self._specialist.prompt),
            Turn(role="user", content=question),
        ]
        state = await self._agent.ainvoke(
            {"messages": [HumanMessage(question)]}, {"recursion_limit": 2 * desk.limits.steps + 2}
        )
        template = self._specialist.summary
        summary = fill_summary(template, work.result) if template is not None else state["messages"][-1].text
        return Answer(status="ok", result=work.result, summary=summary.strip(), transcript=desk.transcript)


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
        work = _work.get()
        desk, specialist = work.desk, work.desk.assignment.specialist
        assert isinstance(specialist, Blind)
        work.steps += 1
        if work.steps > desk.limits.steps:
            raise ItemError(
                "too_many_steps", f"The model did not finish in {desk.limits.steps} steps (limits.steps)."
            )
        completion = await desk.complete(
            _offer(specialist) | {"messages": convert_to_openai_messages(messages)}
        )
        names = [name for name, _ in completion.tool_calls]
        desk.transcript.append(Turn(role="assistant", content=completion.text, tool_calls=names))
        _check(completion, specialist, measured=bool(work.result))
        # Our own IDs, nine characters as the strictest provider wants, keep equal conversations equal.
        calls = [
            {"name": name, "args": {}, "id": f"call{work.steps:03}{n:02}"} for n, name in enumerate(names)
        ]
        return ChatResult(generations=[ChatGeneration(message=AIMessage(completion.text, tool_calls=calls))])


def _offer(specialist: Blind) -> dict[str, Any]:
    functions = [
        {"name": name, "description": _description(name), "parameters": _NO_ARGUMENTS}
        for name in specialist.tools
    ]
    return {"tools": [{"type": "function", "function": function} for function in functions]}


def _check(completion: Completion, specialist: Blind, *, measured: bool) -> None:
    if completion.cut_off:
        raise ItemError(
            "answer_cut_off", f"The reply was cut off at {specialist.max_tokens} tokens. Raise max_tokens."
        )
    for name, arguments in completion.tool_calls:
        if name not in specialist.tools:
            raise ItemError("unknown_tool", f"The model called {name[:80]!r}, which is not one of its tools.")
        if "".join(str(arguments or "").split()) not in ("", "{}", "null"):
            raise ItemError("bad_arguments", f"The model passed arguments to {name}, which takes none.")
    if not completion.tool_calls and not measured:
        raise ItemError(
            "tool_not_called", "The model answered without calling its tool. Use a model that can call tools."
        )
    if not completion.tool_calls and not completion.text.strip():
        raise ItemError(
            "reply_empty",
            "The model said nothing after its tool call. Run again, or set a `summary` template.",
        )


def _description(tool: str) -> str:
    return f"Measure the item, if its kind is {MEASURING_TOOLS[tool]}."


def _tool(name: str, *, ends: bool) -> StructuredTool:
    async def measure() -> str:
        work = _work.get()
        desk = work.desk
        if MEASURING_TOOLS[name] not in (desk.kind, "binary"):
            raise ItemError("wrong_tool", f"The model called {name} on an item of kind {desk.kind}.")
        measured = await desk.parsing.measure(desk.assignment.key, name)
        work.result |= measured.result
        shown = json.dumps(for_model(name, measured.result))
        desk.transcript.append(Turn(role="tool", content=shown))
        return shown

    return StructuredTool(
        name=name,
        description=_description(name),
        args_schema=_NO_ARGUMENTS,
        coroutine=measure,
        return_direct=ends,
    )
