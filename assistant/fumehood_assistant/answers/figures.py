"""Reads the numbers in a text, so that 1.234,50 and 1234.5 count as the same."""

import re
from collections.abc import Iterator
from decimal import Decimal

_FIGURE = re.compile(
    r"(?P<minus>(?<![\w)%-])(?<!\d )(?:[-−–](?:[$€£¥] ?)?|(?:[Mm]inus|[Nn]egative) [$€£¥]?))?"
    r"(?P<digits>\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,'’]\d+)*)"
    r"(?P<perhaps_minus>\)|-(?!\w))?"  # accountants write (50) and 50-
)
_NOTATIONS = [
    re.compile(
        rf"(\d+|[1-9]\d{{0,2}}(?:[{separators}'’\s]\d{{2,3}})*[{separators}'’\s]\d{{3}})(?:[{point}](\d+))?"
    )
    for separators, point in ((",", "."), (".", ","))
]


def values_in(text: str) -> set[Decimal]:
    """Each way to read each number. `12 500` may be one number or two."""
    values: set[Decimal] = set()
    for found in _FIGURE.finditer(text):
        for whole in {found["digits"], *found["digits"].split(" ")}:
            for part in _signed_parts(found, whole):
                values |= _readings(part)
                if found["perhaps_minus"]:
                    values |= _readings(f"-{part.lstrip('-')}")
    return values


def missing_from(held: set[Decimal], text: str) -> list[str]:
    """The numbers in `text` that have no reading among those held."""
    parts = (part for found in _FIGURE.finditer(text) for part in _signed_parts(found, found["digits"]))
    return [part for part in parts if held.isdisjoint(_readings(part))]


def _signed_parts(found: re.Match[str], figure: str) -> list[str]:
    first, *others = _parts(figure)
    return [f"-{first}" if found["minus"] and found["digits"].startswith(figure) else first, *others]


def _parts(figure: str, separators: tuple[str, ...] = (r"[,\s]", r"\D")) -> Iterator[str]:
    """What is no number, such as the date 03.04.2025 or the cells 3,12.50, is several."""
    if _readings(figure):
        yield figure
    else:
        for part in re.split(separators[0], figure):
            yield from _parts(part, separators[1:])


def _readings(figure: str) -> set[Decimal]:
    _, sign, unsigned = figure.rpartition("-")
    found = filter(None, (notation.fullmatch(unsigned) for notation in _NOTATIONS))
    return {Decimal(sign + "".join(filter(str.isdecimal, match[1])) + f".{match[2] or 0}") for match in found}
