"""Cuts pages into passages. None crosses a page or a section, and each starts with its section's title."""

import hashlib
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from langchain_text_splitters import RecursiveCharacterTextSplitter

from fumehood_assistant.search.sections import LONGEST_TITLE, Start, starts_of
from fumehood_core.texts import Text

CHARACTERS = 800
"""With its title, about the 256 tokens that the smallest embedding models read."""
OVERLAP = 100
WINDOW = 1 << 16
"""The splitter is given this much at a time, because it holds all of its pieces."""
SHORT_SECTIONS = 500
"""Past this many on a page, a short section joins the next, so that no file makes a passage of each line."""

_BETWEEN_WORDS = r"(?<!\d) (?!\d)"  # half a card number would escape redaction
_BETWEEN_CELLS = r"[\t|;]|,(?!\d)"  # and so would half an address, in a row or in JSON without spaces
_SPLITTER = RecursiveCharacterTextSplitter(
    [r"\n\n", r"\n", r"[.!?] |[。！？]", _BETWEEN_WORDS, _BETWEEN_CELLS, " ", r"(?s:.{100})"],
    keep_separator="end",
    is_separator_regex=True,
    chunk_size=CHARACTERS,
    chunk_overlap=OVERLAP,
)


class Passage(NamedTuple):
    key: int
    """The same for the same text, wherever it stands."""
    page: int | None
    text: str


def passages_of(source: Text) -> Iterator[Passage]:
    for page in source.pages:
        text = page.text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
        for title, section in _sections(text, starts_of(text, source.kind, page.headings)):
            is_repeated = len(section) > CHARACTERS and len(title) <= LONGEST_TITLE
            for body in chain.from_iterable(map(_SPLITTER.split_text, _windows(section))):
                if any(map(str.isalnum, body)) and not (is_repeated and body in title.split("\n")):
                    whole = _titled(title, body.strip())
                    yield Passage(_key_of(whole), page.number, whole)


def _sections(text: str, starts: Iterator[Start]) -> Iterator[tuple[str, str]]:
    start, title = 0, ""
    for count, following in enumerate(chain(starts, [Start(len(text), "")])):
        section = text[start : following.offset]
        is_short = count > SHORT_SECTIONS and len(section) < CHARACTERS // 4
        only_announces = title and following.title.startswith(title) and section.strip() in title
        if following.offset == len(text) or not (is_short or only_announces):
            yield title, section
            start = max(start, following.offset)
        title = following.title


def _windows(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > WINDOW:
        half, whole = start + WINDOW // 2, start + WINDOW
        end = (text.rfind("\n", half, whole) + 1) or (text.rfind(" ", half, whole) + 1) or whole
        yield text[start:end]
        start = end
    yield text[start:]


def _titled(title: str, body: str) -> str:
    missing = [line for line in map(str.strip, title.split("\n")) if line[:LONGEST_TITLE] not in body]
    return "\n".join([*missing, ""])[:LONGEST_TITLE].rstrip() + "\n" + body if missing else body


def _key_of(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
