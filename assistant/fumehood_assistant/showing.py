"""Lays a file's text out for a model: as plain text, because escapes would hide it from the guards."""

import re
from collections import Counter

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
    """`at`, or the last place before it that parts no value, nor a value from the label that shows it."""
    if not context.policy.redact or at >= len(text):
        return at
    from fumehood_core.redaction.finding import find

    kinds = context.policy.redact
    start, end = max(at - _LONGEST_PERSONAL_DATUM, 0), at + _LONGEST_PERSONAL_DATUM
    near = find(text[start:end], kinds)
    for cut in range(at, start, -1):
        if any(found.start < cut - start < found.end for found in near):
            continue
        halves = [*find(text[start:cut], kinds), *find(text[cut:end], kinds)]
        if Counter(found.value for found in halves) >= Counter(found.value for found in near):
            return cut
    return start
