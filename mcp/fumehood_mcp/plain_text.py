"""Text that needs no detection, and what is measured of any text."""

from typing import NamedTuple

from fumehood_core.charsets import encodes_with_controls
from fumehood_core.measurements import TextMeasurement


class Decoded(NamedTuple):
    text: str
    """Without a byte-order mark."""
    encoding: str


def plain_utf8(data: bytes | bytearray) -> Decoded | None:
    if encodes_with_controls(data):
        return None
    try:
        return Decoded(data.decode("utf-8-sig"), "ascii" if data and data.isascii() else "utf-8")
    except UnicodeDecodeError:
        return None


def measure_text(decoded: Decoded, size: int) -> TextMeasurement:
    text = decoded.text
    line_ends = text.count("\n") + text.count("\r") - text.count("\r\n")
    unended = bool(text) and text[-1] not in "\r\n"
    return TextMeasurement(
        characters=len(text), bytes=size, lines=line_ends + unended, encoding=decoded.encoding
    )
