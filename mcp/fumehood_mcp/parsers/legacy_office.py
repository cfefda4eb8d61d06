"""Binary Word and PowerPoint files, by office-oxide. It drops text that is marked as hidden, unreported."""

from typing import Any, Literal

import office_oxide
import olefile

from fumehood_core.parsed import Page
from fumehood_mcp.hidden import Hidden
from fumehood_mcp.parsers import sight
from fumehood_mcp.parsers.sight import Colour
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.parsers.text import table_row, tidy
from fumehood_mcp.task import needs_password


def read(source: Source) -> tuple[Literal["doc", "ppt"], list[Page]]:
    streams = olefile.OleFileIO(source.rewound())
    is_word = streams.exists("WordDocument")
    is_locked_word = is_word and streams.openstream("WordDocument").read(12)[11] & 1  # fEncrypted
    if is_locked_word or streams.exists("EncryptedPackage") or streams.exists("EncryptedSummary"):
        raise needs_password("document")
    sections = office_oxide.Document.from_bytes(source.whole(), "doc" if is_word else "ppt").to_ir()[
        "sections"
    ]
    if is_word:
        return "doc", [Page(number=None, text=tidy(_text(sections, source.hidden, sight.WHITE)))]
    slides = []
    for number, slide in enumerate(sections, 1):
        source.hidden.page = number
        slides.append(Page(number=number, text=tidy(_text(slide, source.hidden, None))))
    return "ppt", slides


def _text(node: Any, hidden: Hidden, paper: Colour | None) -> str:
    """Walks the library's tree, in which only the leaves of type `text` hold any."""
    if isinstance(node, list):
        return "".join([_text(each, hidden, paper) for each in node])
    if not isinstance(node, dict):
        return ""
    if "cells" in node:  # the tree does not say how a cell or a box is shaded
        return table_row(_text(cell, hidden, None) for cell in node["cells"])
    if node.get("type") != "text":
        inner = _text(list(node.values()), hidden, None if node.get("type") == "text_box" else paper)
        return inner + "\n" if node.get("type") in ("paragraph", "heading", "table", "line_break") else inner
    text: str = node["text"]
    if 0 < (node.get("font_size_half_pt") or 0) < 2 * sight.SMALLEST_POINTS:
        hidden.add(sight.TINY, text)
    elif sight.blends_in(node.get("color"), node.get("highlight") or paper):
        hidden.add(sight.BLENDS_IN, text)
    else:
        return text
    return " "
