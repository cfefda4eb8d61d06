"""A document whose personal data the model sees only as placeholders."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from typing import Any

from fumehood_agent.reader.parts import Document
from fumehood_core.fields import PersonalData
from fumehood_core.redaction.finding import find
from fumehood_core.redaction.redactor import Redactor
from fumehood_core.strings import map_strings


class RedactedDocument(Document):
    """It searches the whole text, so that a cut between two parts lays no value bare."""

    def __init__(self, text: str, kinds: Collection[PersonalData]) -> None:
        super().__init__(text)
        self._redactor = Redactor(kinds, secret="")
        # A tag follows from the order of first appearance, and so says nothing of the value.
        order: dict[str, int] = {}
        self._finds = [
            found._replace(value=str(order.setdefault(text[found.start : found.end], len(order))))
            for found in find(text, kinds)
        ]
        self._redactor.replace(text, self._finds)  # learns each whole value, before any is cut

    def excerpt(self, start: int, end: int) -> str:
        first = bisect_right(self._finds, start, key=lambda found: found.end)
        last = bisect_left(self._finds, end, key=lambda found: found.start)
        within = (
            found._replace(start=max(found.start - start, 0), end=found.end - start)
            for found in self._finds[first:last]
        )
        return self._redactor.replace(self.text[start:end], within)

    def restore(self, values: Any) -> Any:
        return map_strings(values, self._redactor.restore)
