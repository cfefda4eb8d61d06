"""Answers a question with the line that shares the most words with it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_PASSAGE = re.compile(r"^<passage (\d+)> from ([^\n]*)\n(.*?)\n</passage>", re.MULTILINE | re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?]) +(?=[A-Z])|\n")
_LONGEST_LINE = 300
_STEM = 5
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a about all am an and any are as at be been by can could did do does for from get give had has
        have how i in is it its long many me much my of on or our please s say says should tell that the
        their there these they this to us was we were what when where which who whom whose why will with
        would you your""",
    )
)


class Passage(NamedTuple):
    number: int
    place: str
    text: str


def telling_words(text: str) -> set[str]:
    words = set(re.findall(r"[^\W_]+", text.casefold())) - _FILLER
    return {word if word.isdigit() else word.removesuffix("s")[:_STEM] for word in words}


def passages_in(text: str) -> list[Passage]:
    return [Passage(int(number), place, body) for number, place, body in _PASSAGE.findall(text)]


def best_line(question: str, passages: Iterable[Passage]) -> tuple[Passage, str] | None:
    """The passage must hold half of the question's words."""
    asked = telling_words(question)
    held = [(len(asked & telling_words(f"{each.place} {each.text}")), each) for each in passages]
    most, passage = max(held, key=lambda pair: pair[0], default=(0, None))
    if not passage or not most or 2 * most < len(asked):
        return None
    lines = [line.strip() for line in _SENTENCE_END.split(passage.text) if not line.startswith("[Flagged")]

    def worth(line: str) -> tuple[bool, bool, int]:
        """Best is a label that was asked for. A line that only repeats the question answers nothing."""
        words, (label, _, value) = telling_words(line), line.partition(": ")
        is_labelled = bool(value) and set() < telling_words(label) <= asked
        return is_labelled, bool(words & asked and words - asked), len(words & asked)

    line = max(reversed(lines), key=worth, default="")
    return (passage, line[:_LONGEST_LINE]) if worth(line)[-1] else None
