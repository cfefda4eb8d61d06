"""Reads the numbers in a text, so that 1.234,50 and 1234.5 count as the same."""

import re
from collections.abc import Iterator
from decimal import Decimal

_FIGURE = re.compile(r"\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,'’]\d+)*")
_NOTATIONS = [
    re.compile(
        rf"(\d+|[1-9]\d{{0,2}}(?:[{separators}'’\s]\d{{2,3}})*[{separators}'’\s]\d{{3}})(?:[{point}](\d+))?"
    )
    for separators, point in ((",", "."), (".", ","))
]


def values_in(text: str) -> set[Decimal]:
    """Each way to read each number. `12 500` may be one number or two."""
    figures = [found[0] for found in _FIGURE.finditer(text)]
    parts = (part for figure in figures for whole in {figure, *figure.split(" ")} for part in _parts(whole))
    return {value for part in parts for value in _readings(part)}


def missing_from(held: set[Decimal], text: str) -> list[str]:
    """The numbers in `text` that have no reading among those held."""
    parts = (part for found in _FIGURE.finditer(text) for part in _parts(found[0]))
    return [part for part in parts if held.isdisjoint(_readings(part))]


def _parts(figure: str, separators: tuple[str, ...] = (r"[,\s]", r"\D")) -> Iterator[str]:
    """What is no number, such as the date 03.04.2025 or the cells 3,12.50, is several."""
    if _readings(figure):
        yield figure
    else:
        for part in re.split(separators[0], figure):
            yield from _parts(part, separators[1:])


def _readings(figure: str) -> set[Decimal]:
    found = filter(None, (notation.fullmatch(figure) for notation in _NOTATIONS))
    return {Decimal("".join(filter(str.isdecimal, match[1])) + f".{match[2] or 0}") for match in found}
