"""The folder in which the agent leaves text for the index.

The host writes HELD. The agent adds TEXTS, and a results.jsonl with a bare record for each item, whose
`error` says why some or all of its text is missing. The host then puts the last run's records in their place.
"""

from fumehood_core.parsed import Page
from fumehood_core.shapes import Closed

HELD = "held.txt"
"""A hash a line: the texts that the index has already."""
TEXTS = "texts.jsonl"
NO_TEXT, NEEDS_OCR = "no_text", "needs_ocr"


class Text(Closed):
    sha256: str
    kind: str
    pages: list[Page]
