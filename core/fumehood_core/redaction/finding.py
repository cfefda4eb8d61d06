"""Where a text holds personal data. Time is linear in the text."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from fumehood_core.fields import PersonalData
from fumehood_core.redaction.numbers import Place, accounts, cards
from fumehood_core.redaction.phones import phones

_LETTER = r"a-zA-Z\u00c0-\u052f"  # not scripts without spaces, whose whole sentence would go with the address
_LOCAL = rf"[{_LETTER}0-9_.+%'-]"
# logo@2x.png is no address.
_EMAIL = re.compile(rf"(?<!{_LOCAL})[_.'-]*+({_LOCAL}++@(?!\dx\.)(?:[{_LETTER}0-9-]++\.)+[{_LETTER}]{{2,}})")
_ODD = re.compile(
    r"\\[nrt]|\\u[0-9a-fA-F]{4}|\\(?=[_.+@-])"  # JSON's escapes and Markdown's
    r"|[\xa0\xad\u0660-\u0669\u06f0-\u06f9\u2000-\u2015\u202a-\u202f\u2060\u2212\u3000\ufeff\uff01-\uff5e]"
)


class Found(NamedTuple):
    start: int
    end: int
    kind: PersonalData
    value: str
    """The same however it was spaced or capitalised."""


def _emails(text: str) -> Iterator[Place]:
    if "@" in text:
        yield from (found.span(1) for found in _EMAIL.finditer(text))


_FINDERS: dict[PersonalData, Callable[[str], Iterator[Place]]] = {
    "email": _emails,
    "account": accounts,
    "card": cards,
    "phone": phones,
}


def find(text: str, kinds: Collection[PersonalData]) -> list[Found]:
    """In order. Finds that overlap become one."""
    plain, original = _plain(text)
    places = [(*place, kind) for kind, finder in _FINDERS.items() if kind in kinds for place in finder(plain)]
    merged: list[tuple[int, int, PersonalData]] = []
    for start, end, kind in sorted(places, key=lambda place: (place[0], -place[1])):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, kind))
    return [
        Found(original(start), original(end), kind, _canonical(plain[start:end], kind))
        for start, end, kind in merged
    ]


def _canonical(value: str, kind: PersonalData) -> str:
    return value.lower() if kind == "email" else re.sub(r"\W", "", value).lower()


def _plain(text: str) -> tuple[str, Callable[[int], int]]:
    """With ordinary spaces, dashes and digits; and the way from an offset there to one in `text`."""
    offsets: list[int] = []
    shifts = [0]

    def simplify(odd: re.Match[str]) -> str:
        simple = _simple(odd[0])
        if lost := len(odd[0]) - len(simple):
            offsets.append(odd.start() - shifts[-1])
            shifts.append(shifts[-1] + lost)
        return simple

    return _ODD.sub(simplify, text), lambda offset: offset + shifts[bisect_left(offsets, offset)]


def _simple(odd: str) -> str:
    if odd[0] == "\\":
        if len(odd) < 6:
            return "\n" * len(odd[1:])
        odd = chr(int(odd[2:], 16))
    category = unicodedata.category(odd)
    if category == "Nd":
        return str(int(odd))
    if category == "Pd" or odd == "\u2212":
        return "-"
    return "" if category == "Cf" else unicodedata.normalize("NFKC", odd)[:1]
