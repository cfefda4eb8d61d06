"""Which assistant a message is for."""

import re

from fumehood_assistant.errors import Refusal
from fumehood_core.assistant.chat import LONGEST_MESSAGE
from fumehood_core.assistant.roster import Roster

_MENTION = re.compile(r"@([\w-]+)[:,]?(?:\s+|$)")


def address(roster: Roster, message: str, assistant: str | None) -> tuple[str | None, str]:
    """The assistant, if one was named, and the message without its `@name`."""
    if len(message) > LONGEST_MESSAGE:
        limit = f"A message can have {LONGEST_MESSAGE:,} characters. Process a longer text as a file."
        raise Refusal(413, "message_too_long", limit)
    message = message.strip()
    if mention := _MENTION.match(message):
        assistant, message = mention[1], message[mention.end() :]
    named = None if assistant is None else known_name(roster, assistant)
    if not message:
        raise Refusal(422, "empty_message", "The message is empty.")
    return named, message


def mentioned(roster: Roster, message: str) -> str | None:
    """For a client that sends the same history again and again, an unknown `@name` is mere text."""
    mention = _MENTION.match(message.lstrip())
    return _find(roster, mention[1]) if mention else None


def _find(roster: Roster, typed: str) -> str | None:
    return next((name for name in roster.assistants if name.lower() == typed.strip().lower()), None)


def known_name(roster: Roster, typed: str) -> str:
    if name := _find(roster, typed):
        return name
    known = ", ".join(roster.assistants)
    raise Refusal(404, "assistant_not_found", f"There is no assistant of that name. There are: {known}.")
