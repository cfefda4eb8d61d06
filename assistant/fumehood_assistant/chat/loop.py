"""The tool loop that every type of assistant works in: LangChain's agent, built once for all callers."""

from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, cast

from langchain.agents.factory import create_agent
from langchain.agents.middleware.context_editing import ClearToolUsesEdit, ContextEditingMiddleware
from langchain.agents.middleware.types import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage

from fumehood_assistant.chat.gate import Gate
from fumehood_assistant.chat.job import Job, LoopState, exit_taken, last_asked
from fumehood_assistant.chat.offers import offers
from fumehood_assistant.chat.replies import tidy
from fumehood_assistant.chat.sitting import Sitting
from fumehood_assistant.chat.speech import Speech
from fumehood_assistant.chat.wording import LAST_CALL, memories_note, without_calls
from fumehood_assistant.models import chat_model
from fumehood_core.assistant.roster import LOAD_SKILL, Assistant

CLEAR_RESULTS_AT_TOKENS = 60_000


async def work(sitting: Sitting, job: Job) -> list[AnyMessage]:
    """The new messages. The last is the result, or is empty if an exit was taken."""
    messages: list[AnyMessage] = (await _agent().ainvoke({"messages": [], "job": job}, context=sitting))[
        "messages"
    ]
    return messages


@cache
def _agent() -> Any:
    clearing = ClearToolUsesEdit(trigger=CLEAR_RESULTS_AT_TOKENS, keep=6, exclude_tools=[LOAD_SKILL])
    middleware: list[Any] = [Briefing(), ContextEditingMiddleware(edits=[clearing]), Gate()]
    # It has no model of its own: `Briefing` gives each call the caller's.
    return create_agent(cast(Any, None), middleware=middleware, context_schema=Sitting)


class Briefing(AgentMiddleware[LoopState, Sitting]):
    """Gives each call its model, prompt and tools, and holds the loop to its limits."""

    state_schema = LoopState

    async def awrap_model_call(
        self,
        request: ModelRequest[Sitting],
        handler: Callable[[ModelRequest[Sitting]], Awaitable[ModelResponse]],
    ) -> ModelResponse:
        if exit_taken(request.messages):
            return ModelResponse([AIMessage("")])
        sitting, job = request.runtime.context, cast(LoopState, request.state)["job"]
        assistant = sitting.assistants[job["assistant"]]
        replies = [message for message in request.messages if isinstance(message, AIMessage)]
        calls_left = assistant.limits.tool_calls - sum(len(reply.tool_calls) for reply in replies)
        tools = await offers(sitting, assistant, job)
        last = bool(tools or replies) and (
            calls_left <= 0 or len(replies) + 1 >= assistant.limits.model_calls
        )
        messages = [*await _with_memories(sitting, assistant, job), *request.messages]
        speech = Speech(sitting, may_call=bool(tools)) if job["aloud"] else None
        options = {"temperature": assistant.temperature, "max_tokens": assistant.max_tokens}
        options = {name: value for name, value in options.items() if value is not None}
        heard = {"streaming": True, "callbacks": [speech]} if speech else {}
        prompts = [assistant.prompt, sitting.system, LAST_CALL if last else None]
        response = await handler(
            request.override(
                model=await chat_model(sitting.context, assistant.model, **options, **heard),
                system_message=SystemMessage("\n\n".join(filter(None, prompts))),
                messages=messages if tools else without_calls(messages),
                tools=[*tools],
                tool_choice="none" if last else None,
            )
        )
        kept = tidy(cast(AIMessage, response.result[0]), calls_left, last=last)
        if speech:
            speech.end(cast(AIMessage, kept[0]))
        return ModelResponse(kept)


async def _with_memories(sitting: Sitting, assistant: Assistant, job: Job) -> list[AnyMessage]:
    """They are in the request alone, so that one which is erased is gone."""
    earlier = job["earlier"]
    if not (memories := await sitting.memories(assistant, job["question"])):
        return earlier
    # As late as can be, so that a provider's cache of the messages before still holds.
    asked = last_asked(earlier)
    return [*earlier[:asked], HumanMessage(memories_note(memories)), *earlier[asked:]]
