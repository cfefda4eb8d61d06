"""A blind specialist is told the kind, and sees only numbers from its tools."""

import json
from typing import Any

from fumehood_agent.desk import Desk
from fumehood_core.errors import ItemError
from fumehood_core.kinds import Kind
from fumehood_core.pipeline import Blind, fill_summary
from fumehood_core.plugins.catalogue import for_model, lineage, measuring_tools
from fumehood_core.records import Answer, Turn
from fumehood_core.replies import Completion

# No model ever names a file: the tool acts on the item at hand.
NO_ARGUMENTS = {"type": "object", "properties": {}, "additionalProperties": False}


class Conversation:
    """About one item. `tool_loop` drives it, unless a template makes one turn enough."""

    def __init__(self, specialist: Blind, desk: Desk) -> None:
        self.opening = [
            {"role": "system", "content": specialist.prompt},
            {"role": "user", "content": f"The item's kind is {_kind_known_to(specialist, desk.kind)}."},
        ]
        self.result: dict[str, Any] = {}
        self.steps = 0
        self._specialist = specialist
        self._desk = desk
        desk.transcript += map(Turn.model_validate, self.opening)

    async def ask(self, messages: list[dict[str, Any]]) -> tuple[str, list[str]]:
        """What the model said, and the tools that it called."""
        desk = self._desk
        self.steps += 1
        if self.steps > desk.limits.steps:
            raise ItemError(
                "too_many_steps", f"The model did not finish in {desk.limits.steps} steps (limits.steps)."
            )
        completion = await desk.complete({"tools": _offer(self._specialist), "messages": messages})
        names = [name for name, _ in completion.tool_calls]
        desk.transcript.append(Turn(role="assistant", content=completion.text, tool_calls=names))
        _check(completion, self._specialist, measured=bool(self.result))
        return completion.text, names

    async def use(self, tool: str) -> str:
        """What the model may see of the measurement."""
        desk = self._desk
        if measuring_tools()[tool].kind not in (*lineage(desk.kind), "binary"):
            raise ItemError("wrong_tool", f"The model called {tool} on an item of kind {desk.kind}.")
        measured = await desk.parsing.measure(desk.assignment.key, tool)
        self.result |= measured.result
        shown = json.dumps(for_model(tool, measured.result))
        desk.transcript.append(Turn(role="tool", content=shown))
        return shown

    def answer(self, summary: str) -> Answer:
        return Answer(
            status="ok", result=self.result, summary=summary.strip(), transcript=self._desk.transcript
        )


async def answer_from_template(specialist: Blind, template: str, desk: Desk) -> Answer:
    """The model has nothing left to say after the tool, so there is no loop to run."""
    conversation = Conversation(specialist, desk)
    _, tools = await conversation.ask(conversation.opening)
    for tool in tools:
        await conversation.use(tool)
    return conversation.answer(fill_summary(template, conversation.result))


def describe(tool: str) -> str:
    declared = measuring_tools()[tool]
    return declared.description or f"Measure the item, if its kind is {declared.kind}."


def _kind_known_to(specialist: Blind, kind: Kind) -> Kind:
    """One with no tool for a plugin's kind is asked just what it was asked before the plugin came."""
    return (
        kind if any(measuring_tools()[tool].kind == kind for tool in specialist.tools) else lineage(kind)[-1]
    )


def _offer(specialist: Blind) -> list[dict[str, Any]]:
    functions = [
        {"name": name, "description": describe(name), "parameters": NO_ARGUMENTS} for name in specialist.tools
    ]
    return [{"type": "function", "function": function} for function in functions]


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
