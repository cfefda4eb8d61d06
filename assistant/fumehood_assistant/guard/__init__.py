"""Applies a caller's policy to what goes in and what comes out, and keeps the audit."""

from fumehood_assistant.guard.answers import AnswerFilter, screened
from fumehood_assistant.guard.auditing import audit
from fumehood_assistant.guard.flags import incoming
from fumehood_assistant.guard.redacting import outgoing, outgoing_cell
from fumehood_assistant.guard.tools import require_tool
from fumehood_assistant.guard.topics import admit

__all__ = [
    "AnswerFilter",
    "admit",
    "audit",
    "incoming",
    "outgoing",
    "outgoing_cell",
    "require_tool",
    "screened",
]
