"""`reflect`: a critic reads each draft, and approves it or says what to mend."""

import re

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langgraph.graph import END
from langgraph.runtime import Runtime
from langgraph.types import Command

from fumehood_assistant.chat.sitting import Sitting
from fumehood_assistant.chat.state import State, consult, conversation
from fumehood_assistant.chat.wording import APPROVED, CRITICISE, REVISE, transcript
from fumehood_assistant.errors import Refusal

_APPROVES = re.compile(rf"\W*{APPROVED}\b(?!.*\b(?:but|except|if)\b)|.*\n\W*{APPROVED}\W*$", re.I | re.S)


async def criticise(state: State, runtime: Runtime[Sitting]) -> Command[str]:
    sitting = runtime.context
    assistant = sitting.assistants[state["assistant"]]
    orders = f"{CRITICISE}\n\n{assistant.critic_prompt}".strip()
    said = transcript(sitting.context, conversation(state))
    text = f"The assistant's instructions: {assistant.prompt}\n\n{said}"
    try:
        critique = await consult(
            sitting, assistant.critic_model, orders, f"{text}\n\nDraft: {state['draft']}"
        )
    except Refusal as refusal:
        if refusal.code != "prompt_too_long":
            raise
        critique = ""
    if critique and not _APPROVES.match(critique):
        sitting.show(assistant.name, "critique", critique)
        return Command(goto="respond", update={"critique": critique, "rounds": state["rounds"] + 1})
    if critique:
        sitting.show(assistant.name, "critique", "approved")
    else:
        sitting.show(assistant.name, "notice", "The critic gave no verdict, so this is the draft.")
    sitting.say(state["draft"])
    return Command(goto=END, update={"messages": [AIMessage(state["draft"])]})


def call_to_revise(state: State) -> list[AnyMessage]:
    if not state["critique"]:
        return []
    return [AIMessage(state["draft"]), HumanMessage(f"{REVISE}\n\n{state['critique']}")]
