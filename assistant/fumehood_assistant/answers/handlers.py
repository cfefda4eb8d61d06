"""Serves `fumehood ask --files`."""

from fumehood_assistant.answers.asking import answer
from fumehood_assistant.context import Context
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.answering import Answer, Ask


async def _ask(zone: Zone, request: Ask) -> Answer:
    return await answer(Context(zone, request.caller), request.question)


HANDLERS = {Ask: _ask}
