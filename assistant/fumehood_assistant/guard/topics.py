"""Refuses a message that names a blocked topic."""

from collections.abc import Sequence
from itertools import accumulate

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.guard.auditing import audit
from fumehood_core.folding import folded_words


async def admit(context: Context, message: str) -> None:
    if topic := blocked_topic(message, context.policy.blocked_topics):
        await audit(context, "topic_blocked", topic=topic)
        raise Refusal(403, "topic_blocked", "Your policy blocks this topic. Ask about something else.")


def blocked_topic(message: str, topics: Sequence[str]) -> str | None:
    """A topic must start and end where words do. How it is spaced in between makes no difference."""
    words = folded_words(message) if topics else []
    letters, edges = "".join(words), set(accumulate(map(len, words), initial=0))
    for topic in topics:
        wanted, start = "".join(folded_words(topic)), -1
        while (start := letters.find(wanted, start + 1)) >= 0:
            if start in edges and (topic.endswith("*") or start + len(wanted) in edges):
                return topic
    return None
