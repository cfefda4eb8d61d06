"""Recalls, keeps, lists and erases the caller's memories."""

import sys
from collections.abc import Sequence
from itertools import count
from typing import get_args

from fumehood_assistant import guard
from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.memory import rows
from fumehood_assistant.memory.observing import observe
from fumehood_assistant.showing import safe_cut
from fumehood_core.assistant.channel import report_fault
from fumehood_core.assistant.plan import ModelChoice
from fumehood_core.assistant.remembering import Form, Recollection
from fumehood_core.strings import storable

_LONGEST_OBSERVED = 8000


async def recall(context: Context, text: str, forms: Sequence[Form], limit: int = 5) -> list[Recollection]:
    """The forms take turns, or a question that is often asked would crowd out the fact that answers it."""
    if not (forms and text.strip() and (memories := await rows.read(context, forms))):
        return []
    from fumehood_assistant.memory.nearness import nearest

    near = await nearest(context, text, memories)
    places = {form: count() for form in forms}
    return sorted(near, key=lambda memory: next(places[memory.form]))[:limit]


async def remember(
    context: Context,
    forms: Sequence[Form],
    choice: ModelChoice,
    question: str,
    answer: str,
    *,
    untrusted: bool,
) -> None:
    """A failure is only logged: the answer matters more than the memory of it."""
    try:
        if "episodic" in forms:
            await rows.add(
                context,
                "episodic",
                _exchange(context, question, answer, rows.LONGEST_TEXT),
                untrusted=untrusted,
            )
        if "observational" in forms:
            await observe(
                context, choice, _exchange(context, question, answer, _LONGEST_OBSERVED), untrusted=untrusted
            )
    except Exception as error:
        cause = error.code if isinstance(error, Refusal) else report_fault(error)
        print(f"An exchange was not wholly remembered: {cause}", file=sys.stderr)


async def list_memories(context: Context) -> list[Recollection]:
    """The newest first. A model wrote them, so they are screened as its answers are."""
    return [
        memory.model_copy(update={"text": guard.screened(context, memory.text, untrusted=memory.untrusted)})
        for memory in await rows.read(context, get_args(Form))
    ]


async def erase(context: Context, ids: Sequence[str] | None) -> int:
    """None erases them all. An ID that is not the caller's counts for nothing."""
    await guard.audit(context, "memories_erased", asked="all" if ids is None else len(ids))
    return await rows.delete(context, ids)


def _exchange(context: Context, question: str, answer: str, room: int) -> str:
    """Each side has at least half of the room."""
    asked = f"User: {question.strip()}"
    asked = asked[: safe_cut(context, asked, max(room // 2, room - len(answer) - len("\nAssistant: ")))]
    return storable(f"{asked}\nAssistant: {answer.strip()}"[:room])
