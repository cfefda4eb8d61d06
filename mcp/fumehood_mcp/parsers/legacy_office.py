"""Binary Word and PowerPoint files, by office-oxide."""

import re
import struct
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from typing import Any, Literal

import office_oxide
import olefile

from fumehood_core.parsed import Page
from fumehood_mcp.hidden import Hidden
from fumehood_mcp.parsers import sight
from fumehood_mcp.parsers.sight import Colour
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.parsers.text import raised, spanning, table_row, tidy
from fumehood_mcp.task import needs_password

# The library does not tell of these properties of [MS-DOC], so they are looked for in the bytes.
_VANISH = re.compile(rb"\x3c\x08[\x01\x81]")  # sprmCFVanish
_SHADING = re.compile(rb"\x4d\xc6\x0a.{4}(?!\xff\xff\xff|...\xff)", re.DOTALL)  # sprmPShd, with a colour


def read(source: Source) -> tuple[Literal["doc", "ppt"], list[Page]]:
    streams = olefile.OleFileIO(source.rewound())
    is_word = streams.exists("WordDocument")
    is_locked_word = is_word and streams.openstream("WordDocument").read(12)[11] & 1  # fEncrypted
    if is_locked_word or streams.exists("EncryptedPackage") or streams.exists("EncryptedSummary"):
        raise needs_password("document")
    if is_word:
        return "doc", [Page(number=None, text=tidy(_word_text(source.whole(), streams, source.hidden)))]
    slides = []
    for number, slide in enumerate(_sections(source.whole(), "ppt"), 1):
        source.hidden.page = number
        text = _text(slide, source.hidden, None)
        if slide.get("hidden"):
            source.hidden.add("hidden slide", text)
            text = ""
        slides.append(Page(number=number, text=tidy(text)))
    return "ppt", slides


def _sections(data: bytes, format: Literal["doc", "ppt"]) -> Any:
    return office_oxide.Document.from_bytes(data, format).to_ir()["sections"]


def _struck(node: Any) -> list[str]:
    if isinstance(node, dict):
        return [node["text"]] if node.get("strikethrough") else _struck(list(node.values()))
    return [text for each in node for text in _struck(each)] if isinstance(node, list) else []


def _word_text(data: bytes, streams: olefile.OleFileIO, hidden: Hidden) -> str:
    sections = _sections(data, "doc")
    if _VANISH.search(data):
        # The library drops what is marked as hidden. In a copy, it is struck through instead.
        with suppress(office_oxide.OfficeOxideError):
            copy = _sections(_VANISH.sub(b"\x37\x08\x01", data), "doc")
            dropped = Counter(_struck(copy)) - Counter(_struck(sections))
            hidden.add(sight.MARKED, " ".join(dropped.elements()))
    return _text(sections, hidden, sight.WHITE, _shaded_paragraphs(streams))


def _text(node: Any, hidden: Hidden, paper: Colour | None, shaded: bytes | None = b"") -> str:
    """Walks the library's tree, in which only the leaves of type `text` hold any."""
    if isinstance(node, list):
        return "".join([_text(each, hidden, paper, shaded) for each in node])
    if not isinstance(node, dict):
        return ""
    if "cells" in node:  # the tree does not say how a cell or a box is shaded
        return table_row(
            each
            for cell in node["cells"]
            for each in spanning(_text(cell, hidden, None), cell.get("col_span"))
        )
    if node.get("type") != "text":
        if node.get("type") == "text_box" or _is_shaded(node, shaded):
            paper = None
        inner = _text(list(node.values()), hidden, paper, shaded)
        return inner + "\n" if node.get("type") in ("paragraph", "heading", "table", "line_break") else inner
    text: str = node["text"]
    if 0 < (node.get("font_size_half_pt") or 0) < 2 * sight.SMALLEST_POINTS:
        hidden.add(sight.TINY, text)
    elif sight.blends_in(node.get("color"), node.get("highlight") or paper):
        hidden.add(sight.BLENDS_IN, text)
    else:
        return raised(text) if node.get("vertical_align") == "superscript" else text
    return " "


def _is_shaded(node: dict[str, Any], shaded: bytes | None) -> bool:
    runs = [run for run in node.get("content") or () if run.get("text", "").strip()]
    if not runs or shaded is None:  # some style is shaded, so a paragraph all in white may be a banner
        return bool(runs) and all(sight.blends_in(run.get("color"), sight.WHITE) for run in runs)
    return any(runs[0]["text"].encode(name, "replace") in shaded for name in ("utf-16-le", "cp1252"))


def _shaded_paragraphs(streams: olefile.OleFileIO) -> bytes | None:
    """Their text as it is stored, from the pages of paragraph properties. None, if a style has shading."""
    word = streams.openstream("WordDocument").read()
    name = "1Table" if word[11] & 2 else "0Table"
    if not streams.exists(name):  # Word 95
        return b""
    table = streams.openstream(name).read()
    if _SHADING.search(table):
        return None
    start, size = struct.unpack_from("<II", word, 0x102)  # fcPlcfBtePapx
    count = max(0, size - 4) // 8
    shaded = []
    for number in struct.unpack_from(f"<{count}I", table, start + 4 * count + 4):
        page = word[number * 512 : number * 512 + 512]
        edges = struct.unpack_from(f"<{page[-1] + 1}I", page)
        for (first, last), half in zip(pairwise(edges), page[4 * len(edges) :: 13], strict=False):
            length = 2 * page[2 * half] or 2 * page[2 * half + 1] + 2
            if half and _SHADING.search(page, 2 * half, 2 * half + length):
                shaded.append(word[first:last])
    return b"".join(shaded)
