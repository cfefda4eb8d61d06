"""Cuts a long document into parts that each fit one request. No character is left out."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from fumehood_core.parsed import PAGE_BREAK, Extracted
from fumehood_core.pipeline import Reader

PICTURE_CHARACTERS = 6000
"""A picture costs about as many tokens as this much text."""

_SMALLEST_HALF = 100
# The best places to cut come first. A line that ends in a colon stays with the next.
_SEAMS = [
    re.compile(seam) for seam in (r"(?<![:\s])\n\s*\n", r"(?<!:)\n", r"[.!?。] ", r"(?<![\d:])\s", r"\s")
]
_HEADER_REACH = 2000


class Piece(NamedTuple):
    """A page, or some of one, as offsets into the extracted text."""

    page: int | None
    start: int
    end: int
    page_start: int
    pictured: bool
    """The model gets the picture and not the text, so that OCR is a second opinion."""
    has_text: bool

    @property
    def weight(self) -> int:
        return PICTURE_CHARACTERS if self.pictured else self.end - self.start


Part = list[Piece]


def split(reader: Reader, extracted: Extracted, text: str) -> list[Part]:
    parts: list[Part] = []
    room = 0
    for page in _pages(extracted, reader.vision):
        for piece in _cut(page, text, reader.part_characters):
            if piece.weight > room:
                parts.append([])
                room = reader.part_characters
            parts[-1].append(piece)
            room -= piece.weight + len(PAGE_BREAK)
    return parts


def halve(part: Part, text: str) -> list[Part] | None:
    """None where the part is too small for its size to be the trouble."""
    if len(part) > 1:
        return [part[: len(part) // 2], part[len(part) // 2 :]]
    [piece] = part
    if piece.pictured or piece.weight < 2 * _SMALLEST_HALF:
        return None
    seam = _seam(text, piece.start + piece.weight // 3, piece.start + piece.weight * 3 // 5)
    return [[piece._replace(end=seam)], [piece._replace(start=seam)]]


class Document:
    """The text as a model is shown it."""

    def __init__(self, text: str) -> None:
        self.text = text

    def shown(self, part: Part) -> str:
        header = _table_header(part[0], self.text)
        shown = PAGE_BREAK.join(self.excerpt(piece.start, piece.end) for piece in part if not piece.pictured)
        return f"{self.excerpt(*header)}\n{shown}" if header else shown

    def excerpt(self, start: int, end: int) -> str:
        return self.text[start:end]

    def restore(self, values: Any) -> Any:
        """A model's answer, in the text's own terms."""
        return values


def _pages(extracted: Extracted, vision: bool) -> Iterator[Piece]:
    start = 0
    for page in extracted.pages:
        end = start + len(page.text)
        pictured, has_text = vision and page.origin != "text", bool(page.text.strip())
        if pictured or has_text:
            yield Piece(page.number, start, end, start, pictured, has_text)
        start = end + len(PAGE_BREAK)


def _cut(page: Piece, text: str, most: int) -> Iterator[Piece]:
    while not page.pictured and page.weight > most:
        seam = _seam(text, page.start + most * 3 // 4, page.start + most)
        yield page._replace(end=seam)
        page = page._replace(start=seam)
    yield page


def _seam(text: str, earliest: int, latest: int) -> int:
    for seam in _SEAMS:
        if ends := [found.end() for found in seam.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest


def _table_header(piece: Piece, text: str) -> tuple[int, int] | None:
    """A part that begins inside a table needs the names of its columns."""
    if piece.start == piece.page_start:
        return None
    rows = text[piece.start : min(piece.end, piece.start + _HEADER_REACH)].splitlines()[:3]
    for line in text[piece.page_start : min(piece.start, piece.page_start + _HEADER_REACH)].splitlines()[:5]:
        for delimiter in "\t|;,":
            columns = line.count(delimiter)
            fits = columns and len(rows) > 1 and all(row.count(delimiter) >= columns for row in rows)
            if fits and not re.search(r"\d\d", line):
                start = text.index(line, piece.page_start)
                return start, start + len(line)
    return None
