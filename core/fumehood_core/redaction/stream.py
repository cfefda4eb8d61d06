"""Redacts text that arrives in pieces, holding back only what may turn out to be part of a value."""

import re

from fumehood_core.redaction.finding import find
from fumehood_core.redaction.redactor import Redactor
from fumehood_core.words import WORD_END, Words

REACH = 72
"""More than the longest number with its spaces, and than a label."""
_DIGIT = re.compile(r"\d")


class RedactingStream:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._words = Words()
        self._shown = self._held = ""

    def feed(self, piece: str) -> str:
        if not (words := self._words.feed(piece)):
            return ""
        held = self._held = self._held + words
        digit = _DIGIT.search(held, max(0, len(held) - REACH))
        # The word before a digit may be the start of the number: "+", or an IBAN's country.
        unsure = digit.start() - 4 if digit else len(held) - (4 if _may_begin_number(held) else 0)
        return self._release(max((end.end() for end in WORD_END.finditer(held, 0, unsure)), default=0))

    def finish(self) -> str:
        self._held += self._words.finish()
        return self._release(len(self._held))

    def _release(self, cut: int) -> str:
        if not cut:
            return ""
        before, ready = len(self._shown), []
        for found in find(self._shown + self._held, self._redactor.kinds):
            start, end = max(found.start - before, 0), found.end - before
            if start < cut < end:
                cut = start
            elif 0 < end <= cut:
                ready.append(found._replace(start=start, end=end))
        shown = self._redactor.replace(self._held[:cut], ready)
        self._shown, self._held = (self._shown + shown)[-REACH:], self._held[cut:]
        return shown


def _may_begin_number(held: str) -> bool:
    return bool(re.search(r"(?:\+|\b[A-Za-z]{2}) \Z", held[-4:]))
