"""Finds a string, whatever its letter case, spacing, line breaks and punctuation."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, chain

from fumehood_agent.reader.evidence.numerals import separates_cells
from fumehood_agent.reader.evidence.sighting import Sighting


class _Essence(dict[int, str]):
    """What is left of each character once case, spacing and punctuation are set aside."""

    def __missing__(self, point: int) -> str:
        self[point] = "".join(
            character
            for character in unicodedata.normalize("NFKD", chr(point)).casefold()
            if character in "#%&@"
            or (unicodedata.category(character)[0] not in "CPZ" and chr(point) not in "|`™®©")
        )
        return self[point]


_ESSENCE = _Essence()

# Scripts from Thai onward, but for extended Latin and Greek, need no space between words.
_LETTER = r"(?:(?![º¹²³⁰-⁹\u0e00-\u1dff\u2e80-\U0010ffff])[^\W_]|[\u0300-\u036f])"
_SPLIT_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}")
_RUNS_IN = re.compile(r"(?:(?<=\d[-./])|(?<=[A-Z]{2}[-/])(?<!N[OR].)(?<![A-Z]{5}.))\d")
_COMMA_IN_DIGITS = re.compile(r"(?<=\d),\d")
_RUNS_ON = re.compile(r"(?<=\d)(?:\.\d|[-/]\w)|(?<=[A-Za-z])(?:\+\+|#(?![\s:]*\w*\d))")
_ADDRESS = re.compile(r"\S+@\S+|\w+://\S+|www\.\S+")
_ADDRESS_RUNS_IN = re.compile(r"(?<=\w[-.+_])")
_ADDRESS_RUNS_ON = re.compile(r"[-._]\w")
_NEGATIVE = re.compile(r"-\s?\D{0,4}\d")


def essence(text: str) -> str:
    return text.translate(_ESSENCE)


class Strings:
    def __init__(self, text: str) -> None:
        self._text = text

    def find(self, value: str, near: int) -> Sighting | None:
        """The first place from `near` on, and failing that the first before it."""
        if not essence(value):
            return None
        for origin in (near, 0) if near else (0,):
            for start, end in chain(self._verbatim(value, origin), self._loosely(value, origin)):
                if self._stands_alone(value, start, end):
                    return Sighting(start, end)
        return None

    def _verbatim(self, value: str, origin: int) -> Iterator[tuple[int, int]]:
        return ((start, start + len(value)) for start in _places(self._text, value, origin))

    def _loosely(self, value: str, origin: int) -> Iterator[tuple[int, int]]:
        wanted = essence(value)
        if _NEGATIVE.match(value):
            return
        offsets = self._offsets
        for place in _places(self._essence, wanted, offsets[origin]):
            start, end = bisect_right(offsets, place) - 1, bisect_left(offsets, place + len(wanted))
            whole_characters = offsets[end] - offsets[start] == len(wanted)
            if whole_characters and _means_the_same(value, self._text[start:end]):
                yield start, end

    def _stands_alone(self, value: str, start: int, end: int) -> bool:
        text = self._text
        if _ADDRESS.fullmatch(value) and (
            _ADDRESS_RUNS_IN.match(text, start) or _ADDRESS_RUNS_ON.match(text, end)
        ):
            return False
        return not (
            _SPLIT_WORD.match(text, start)
            or _SPLIT_WORD.match(text, end)
            or _RUNS_IN.match(text, start)
            or _RUNS_ON.match(text, end)
            or any(
                _COMMA_IN_DIGITS.match(text, at) and not separates_cells(text, at) for at in (start - 1, end)
            )
        )

    @cached_property
    def _essence(self) -> str:
        return essence(self._text)

    @cached_property
    def _offsets(self) -> list[int]:
        """Where each character of the text begins in its essence."""
        return list(accumulate(map(len, map(_ESSENCE.__getitem__, map(ord, self._text))), initial=0))


def _places(text: str, wanted: str, origin: int) -> Iterator[int]:
    place = text.find(wanted, origin)
    while place >= 0:
        yield place
        place = text.find(wanted, place + 1)


def _means_the_same(value: str, quote: str) -> bool:
    """Punctuation does matter in an address and between digits: 12.50 is not 1250, nor 1-23 12-3."""
    if _ADDRESS.fullmatch(value):
        return "".join(quote.split()).casefold() == value.rstrip("/").casefold()
    (gaps, marks), (quoted_gaps, quoted_marks) = _digit_groups(value), _digit_groups(quote)
    regrouped = not (gaps <= quoted_gaps or quoted_gaps <= gaps)
    return not regrouped and marks <= quoted_gaps and quoted_marks <= gaps


def _digit_groups(text: str) -> tuple[set[int], set[int]]:
    """After how many digits each group ends, and which of those ends are a lone dot or comma."""
    groups = re.findall(r"(\d+)([.,](?=\d))?", text)
    ends = list(accumulate(len(digits) for digits, _ in groups))
    return set(ends), {end for end, (_, mark) in zip(ends, groups, strict=True) if mark}
