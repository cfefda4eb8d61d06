"""Makes strings fit to be sent, stored, compared or shown."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import Any


def encodable(text: str | None) -> str:
    """JSON can spell half a surrogate pair, and an argument may not be UTF-8."""
    return (text or "").encode(errors="replace").decode()


def storable(text: str) -> str:
    """Postgres takes no NUL either."""
    return encodable(text.replace("\0", " "))


def comparable(value: Any) -> Any:
    """As filters and groups compare it: of a text, letter case and stray spaces do not count."""
    if not isinstance(value, str):
        return value
    return " ".join(unicodedata.normalize("NFKC", value).casefold().split())


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of a JSON value, with each string changed. Keys stay."""
    if isinstance(value, dict):
        return {key: map_strings(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [map_strings(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def first_few(names: Sequence[str], most: int, total: int | None = None) -> str:
    """`total` is for names that were cut short already."""
    return ", ".join(names[:most]) + (", ..." if (len(names) if total is None else total) > most else "")
