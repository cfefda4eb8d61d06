"""Lays a file's text out for a model: as plain text, because escapes would hide it from the guards."""

import re

from fumehood_assistant.context import Context

_OUR_TAGS = re.compile(r"<(?=/?(?:passage|columns|question)\b)", re.IGNORECASE)
_LONGEST_PERSONAL_DATUM = 400


def passage_block(number: int, item_id: str, page: int | None, text: str) -> str:
    place = " ".join(item_id.splitlines()) + (f", page {page}" if page else "")
    return f"<passage {number}> from {fenced(place)}\n{fenced(text)}\n</passage>"


def fenced(text: str) -> str:
    """A file cannot end its own passage, or pose as the question."""
    return _OUR_TAGS.sub("‹", text)


def safe_cut(context: Context, text: str, at: int) -> int:
    """`at`, or the start of what it would split: half a card number would not be redacted."""
    if not context.policy.redact or at >= len(text):
        return at
    from fumehood_core.redaction.finding import find

    start = max(at - _LONGEST_PERSONAL_DATUM, 0)
    near = find(text[start : at + _LONGEST_PERSONAL_DATUM], context.policy.redact)
    return next((start + found.start for found in near if found.start < at - start < found.end), at)
