"""Text in any common encoding."""

import codecs
from collections.abc import Iterable

import chardet

from fumehood_core.parsed import Measured, Page
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.plain_text import Decoded, measure_text, plain_utf8
from fumehood_mcp.task import Refusal


def decode(data: bytes) -> Decoded:
    if plain := plain_utf8(data):
        return plain
    encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=True, compat_names=False)["encoding"]
    if not encoding:
        raise Refusal("damaged", "The file is not text in any known encoding.")
    return Decoded(
        data.decode(encoding, "replace").removeprefix("\ufeff"),
        codecs.lookup(encoding).name.removesuffix("-sig"),
    )


def measure(source: Source) -> Measured:
    return source.measured(measure_text(decode(source.whole()), source.size))


def read(source: Source) -> list[Page]:
    return [Page(number=None, text=decode(source.whole()).text)]


def table_row(cells: Iterable[str]) -> str:
    """A table of any format is a line a row, with tabs between the cells."""
    return "\t".join(" ".join(cell.split()) for cell in cells).rstrip("\t") + "\n"


def tidy(text: str) -> str:
    """Drops the spaces that end lines, and all but one of each run of empty lines."""
    lines = [line.rstrip() for line in text.split("\n")]
    return "\n".join(
        line for before, line in zip(["", *lines], lines, strict=False) if line or before
    ).rstrip()
