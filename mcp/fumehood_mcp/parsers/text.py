"""Text in any common encoding."""

import codecs
import re
from collections.abc import Iterable

import chardet

from fumehood_core.charsets import guess_encoding
from fumehood_core.parsed import Measured, Page
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.plain_text import Decoded, measure_text, plain_utf8

LONGEST_SUPERSCRIPT = 3
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def decode(data: bytes) -> Decoded:
    if plain := plain_utf8(data):
        return plain
    encoding = guess_encoding(data, chardet.detect)
    text = data.decode(encoding, "replace") if encoding else data.decode()
    return Decoded(text.removeprefix("\ufeff"), codecs.lookup(encoding or "utf-8").name.removesuffix("-sig"))


def measure(source: Source) -> Measured:
    return source.measured(measure_text(decode(source.whole()), source.size))


def read(source: Source) -> list[Page]:
    return [Page(number=None, text=decode(source.whole()).text)]


def raised(text: str) -> str:
    """A superscript. In plain digits, 500 with footnote 1 would read as 5001."""
    return text.translate(_SUPERSCRIPTS) if len(text.strip()) <= LONGEST_SUPERSCRIPT else text


def spanning(cell: str, columns: object) -> list[str]:
    """A merged cell, and an empty one for each further column, so that the rest stay under their headings."""
    count = int(str(columns)) if re.fullmatch("[0-9]{1,2}", str(columns)) else 1
    return [cell, *[""] * (count - 1)]


def table_row(cells: Iterable[str]) -> str:
    """A table of any format is a line a row, with tabs between the cells."""
    return "\t".join(" ".join(cell.split()) for cell in cells).rstrip("\t") + "\n"


def tidy(text: str) -> str:
    """Drops the spaces that end lines, and all but one of each run of empty lines."""
    lines = [line.rstrip() for line in text.split("\n")]
    return "\n".join(
        line for before, line in zip(["", *lines], lines, strict=False) if line or before
    ).rstrip()
