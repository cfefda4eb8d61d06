"""Collects a document's headings while its text is read."""

from fumehood_core.parsed import LONGEST_HEADING, MOST_HEADINGS, Heading, Page
from fumehood_mcp.hidden import storable


class Outline:
    def __init__(self) -> None:
        self._found: list[Heading] = []

    def add(self, level: int, text: str) -> None:
        line = text.strip().partition("\n")[0].strip()
        if 0 < len(line) <= LONGEST_HEADING and len(self._found) < MOST_HEADINGS:
            self._found.append((level, storable(line)))

    def page(self, text: str) -> Page:
        """A heading that is no line of the text, such as a hidden one, is left out."""
        lines = set(map(str.strip, text.split("\n"))) if self._found else set()
        return Page(number=None, text=text, headings=[each for each in self._found if each[1] in lines])
