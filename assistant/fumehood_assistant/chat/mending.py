"""Closes a turn that never ended: its process died, it was stopped, or the user moved on from an approval."""

from langchain_core.messages import AIMessage, AnyMessage, ToolMessage

from fumehood_assistant.chat import actions
from fumehood_assistant.chat.gate import audit_call
from fumehood_assistant.chat.sitting import Sitting
from fumehood_assistant.chat.threads import Thread
from fumehood_assistant.chat.wording import CUT_SHORT
from fumehood_core.assistant.chat import Utterance


async def mend(sitting: Sitting, thread: Thread, history: list[Utterance]) -> list[AnyMessage]:
    """Messages that tell the model what became of each action. Nothing of that turn is run again."""
    unfinished = await actions.list_actions(thread)
    told: list[AnyMessage] = []
    for action in unfinished:
        call = action.call
        if action.state == "waiting":
            await audit_call(sitting, "approval_withdrawn", call)
            await actions.stop_waiting(thread, [call.id])
            sitting.show(call.assistant, "notice", f"{call.tool} was not approved, and did not run.")
        elif action.state == "started":
            await sitting.mark(call.tool)  # so that only a person can have it tried again
            await actions.finish(thread, call, action.outcome)
            sitting.show(call.assistant, "notice", f"{call.tool}: {action.outcome}")
        # With these IDs, a second mending replaces the messages of the first.
        asked = {"id": call.id, "name": call.tool, "args": call.arguments}
        told.append(AIMessage("", id=f"call-{call.id}", tool_calls=[asked]))
        told.append(ToolMessage(action.outcome, id=f"result-{call.id}", tool_call_id=call.id, name=call.tool))
    return [*told, AIMessage(CUT_SHORT)] if unfinished or (history and history[-1].role == "user") else []
