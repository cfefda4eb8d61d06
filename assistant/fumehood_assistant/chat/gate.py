"""The rule. Every tool call of every assistant passes through here, and nothing else runs a tool."""

import asyncio
import hashlib
import json
from functools import partial
from typing import Any

from langchain.agents.middleware.types import AgentMiddleware
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import interrupt
from pydantic import ValidationError

from fumehood_assistant import guard, tracing
from fumehood_assistant.chat import actions
from fumehood_assistant.chat.job import LoopState, open_exits
from fumehood_assistant.chat.offers import load_skill
from fumehood_assistant.chat.sitting import Sitting
from fumehood_assistant.showing import safe_cut
from fumehood_assistant.structured import faults_of
from fumehood_assistant.tools.tool import Tool
from fumehood_core.assistant.chat import Approval
from fumehood_core.assistant.roster import LOAD_SKILL, Limits
from fumehood_core.errors import SetupError
from fumehood_core.strings import map_strings, storable

DENIED = "The user declined this call, so it was not run. Do not try it again unless they ask."
CANNOT_WAIT = (
    "This tool acts, so a person must approve each call, and this interface cannot ask. It was not run. "
    "Tell the user to ask in `fumehood chat` or through POST /chat."
)


class Gate(AgentMiddleware[LoopState, Sitting]):
    state_schema = LoopState

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Any) -> ToolMessage:
        sitting: Any = request.runtime.context
        asked, job = request.tool_call, request.state["job"]
        name, assistant = asked["name"], sitting.assistants[job["assistant"]]
        if name in open_exits(job, assistant):
            return ToolMessage("Done.", tool_call_id=asked["id"], name=name, artifact=name)
        if name == LOAD_SKILL and assistant.skills:
            await guard.audit(
                sitting.context, "tool_call", name, assistant=assistant.name, arguments=asked["args"]
            )
            return ToolMessage(
                load_skill(sitting, assistant, asked["args"]), tool_call_id=asked["id"], name=name
            )
        reply = next(m for m in reversed(request.state["messages"]) if isinstance(m, AIMessage))
        # A provider's IDs may repeat. This one is unique, and the same when LangGraph runs the node again.
        id = hashlib.sha256(f"{reply.id} {asked['id']}".encode()).hexdigest()[:24]
        call = Approval(id=id, assistant=assistant.name, tool=name, arguments=asked["args"])
        tools = await sitting.tools(assistant) if job["tools"] else {}
        beside_a_read = any(_reads_untrusted(tools.get(other["name"])) for other in reply.tool_calls)
        result = await _settle(sitting, call, tools, must_wait=sitting.untrusted or beside_a_read)
        return ToolMessage(result, tool_call_id=asked["id"], name=name)


def _reads_untrusted(tool: Tool | None) -> bool:
    return tool is not None and tool.effect == "reads" and not tool.trusted_result


async def _settle(sitting: Sitting, call: Approval, tools: dict[str, Tool], *, must_wait: bool) -> str:
    """After a wait this runs again from the top, so the policy of that moment decides."""
    if not (tool := tools.get(call.tool)):
        reason = "not_offered" if sitting.context.policy.allows_tool(call.tool) else "policy"
        await audit_call(sitting, "tool_refused", call, reason=reason)
        return f"Error: you have no such tool. Yours are: {', '.join(tools) or 'none'}."
    try:
        given = (
            call.arguments
            if isinstance(tool.arguments, dict)
            else tool.arguments.model_validate(call.arguments)
        )
    except ValidationError as error:
        await audit_call(sitting, "tool_refused", call, reason="invalid_arguments")
        return f"Error: invalid arguments. {faults_of(error)}"
    if tool.effect == "reads":
        return await _run(sitting, call, tool, given)
    if not (thread := sitting.thread):
        await audit_call(sitting, "tool_refused", call, reason="cannot_wait")
        return CANNOT_WAIT
    # The reason for a wait may be gone by now. The answer still decides.
    must_wait = must_wait or await actions.has_waited(thread, call)
    if must_wait and interrupt(call.model_dump()) != {"id": call.id, "approved": True}:
        result = DENIED
    elif await actions.start(thread, call):
        result = await _run(sitting, call, tool, given)
    else:  # a crash came between the call and its checkpoint
        return next(done.outcome for done in await actions.list_actions(thread) if done.call.id == call.id)
    await actions.finish(thread, call, result)
    return result


async def _run(sitting: Sitting, call: Approval, tool: Tool, given: Any) -> str:
    limits, trusted = sitting.assistants[call.assistant].limits, tool.trusted_result
    await audit_call(sitting, "tool_call", call, effect=tool.effect)
    shown = map_strings(call.arguments, partial(guard.outgoing, sitting.context))  # before JSON escapes them
    sitting.show(call.assistant, "tool", f"{tool.name} {json.dumps(shown, ensure_ascii=False)}")
    with await tracing.span(sitting.context, tool.name, "tool") as span:
        try:
            async with asyncio.timeout(limits.tool_seconds):
                result = str(await tool.run(sitting.context, given))
        except Exception as error:
            span.error, result = type(error).__name__, f"Error: {_explain(error, tool, limits)}"
            trusted = trusted and isinstance(error, SetupError)  # nobody vouched for any other message
    if span.error:
        await audit_call(sitting, "tool_failed", call, error=span.error)
    if (end := safe_cut(sitting.context, result, limits.result_characters)) < len(result):
        result = f"{result[:end]}\n[{len(result) - end} more characters were cut. Ask for less.]"
    return storable(result) if trusted else await sitting.let_in(storable(result), tool.name)


def _explain(error: Exception, tool: Tool, limits: Limits) -> str:
    if isinstance(error, TimeoutError):
        doubt = "" if tool.effect == "reads" else f" {actions.MAY_HAVE_RUN}"
        return f"no result within {limits.tool_seconds:g} seconds.{doubt}"
    return str(error) if isinstance(error, SetupError) else f"{type(error).__name__}: {error}"


async def audit_call(sitting: Sitting, event: str, call: Approval, **details: object) -> None:
    await guard.audit(
        sitting.context,
        event,
        call=call.id,
        assistant=call.assistant,
        tool=call.tool,
        arguments=call.arguments,
        **details,
    )
