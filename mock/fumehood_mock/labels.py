"""Finds a field's value by its label, as in `Total: 12.50`, and rows by their table's header."""

import re
from functools import lru_cache

_FIGURE = re.compile(r"[-€£$¥]*\d[\d.,']*[%€]?")
_LABELLED = re.compile(r"([^\W\d][^:\t|]{0,40}?)(?::|\t|\s\||\s\s|\s(?=[€£$¥]?-?\d|[A-Z]{3} \d))[\s|]*(.*)")
_FILLER = frozenset(["a", "an", "and", "as", "in", "is", "it", "of", "on", "or", "that", "the", "to"])


@lru_cache(maxsize=4096)
def words(text: str) -> frozenset[str]:
    return (
        frozenset(word.removesuffix("s") or word for word in re.findall(r"[^\W\d_]+", text.casefold()))
        - _FILLER
    )


class Sheet:
    """A text, as lines and the labels that begin them."""

    def __init__(self, text: str) -> None:
        self.text = text
        lines = (line.strip(" \t|#*") for line in text.splitlines())
        self.lines = [line for line in lines if not re.fullmatch(r"</?\w+[^>]*>|[-=_| :]+", line)]
        self.labels = [
            (words(found[1]), found[2], number)
            for number, line in enumerate(self.lines)
            if (found := _LABELLED.fullmatch(line))
        ]

    def values(self, name: str, description: str) -> list[str]:
        """What follows each label that resembles the field, the closest first."""
        named, described = words(name), words(description)
        scored = [
            (score, -number, value or "\n".join(self._block_after(number)))
            for label, value, number in self.labels
            if label & named or (label and label <= described)
            if (score := 3 * len(label & named) + len(label & described) - 2 * len(label - named - described))
            > 0
        ]
        return [value for _, _, value in sorted(scored, reverse=True)]

    def rows(self, texts: list[str], numbers: list[str]) -> list[dict[str, str]]:
        """The lines under a header that names the columns: each is some words, then its numbers."""
        for start, line in enumerate(self.lines):
            if numbers and sum(bool(words(name) & words(line)) for name in texts + numbers) >= 2:
                ordered = sorted(numbers, key=lambda name: line.casefold().find(name.split("_")[0]))
                if rows := self._rows_after(start, texts, ordered):
                    return rows
        return []

    def _rows_after(self, header: int, texts: list[str], numbers: list[str]) -> list[dict[str, str]]:
        rows = []
        for line in self._block_after(header):
            title, figures = re.sub(r"[|;]|\s[€£$¥](?=\s|$)", " ", line).split(), list[str]()
            while title and _FIGURE.fullmatch(title[-1]):
                figures.insert(0, title.pop())
            if len(figures) < len(numbers) or ":" in line:
                break
            figures[len(numbers) - 1 :] = figures[-1:]  # columns that nobody asked for lie before the last
            rows.append(dict.fromkeys(texts[:1], " ".join(title)) | dict(zip(numbers, figures, strict=True)))
        return rows

    def _block_after(self, number: int) -> list[str]:
        block: list[str] = []
        for index in range(number + 1, len(self.lines)):
            if self.lines[index]:
                block.append(self.lines[index])
            elif block:
                break
        return block
