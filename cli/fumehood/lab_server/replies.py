"""Keeps each reply small, and its hidden characters visible."""

import json
from collections.abc import Iterable
from itertools import islice
from typing import Any

from fumehood_core.terminal import inert

CHARACTERS = 50_000


def as_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if inert(text) == text else json.dumps(value)


def as_text(text: str, next_start: int | None) -> list[str]:
    """The note is a part of its own, so that the first is the content alone."""
    more = [] if next_start is None else [f"There is more: call again with start={next_start}."]
    return [inert(text, keep="\n\r\t\f"), *more]


def part_of(text: str, start: int) -> list[str]:
    end = start + CHARACTERS
    return as_text(text[start:end], end if end < len(text) else None)


def page_of(name: str, entries: Iterable[Any], start: int, limit: int) -> str:
    page: list[Any] = []
    size = 0
    for entry in islice(entries, start, None):
        size += len(as_json(entry))
        if len(page) == limit or (page and size > CHARACTERS):
            return as_json({name: page, "next_start": start + len(page)})
        page.append(entry)
    return as_json({name: page, "next_start": None})
