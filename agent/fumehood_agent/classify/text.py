"""Whether bytes are text. Which encoding they are in is for the sandbox to say."""

import codecs
import struct

_SAMPLE_BYTES = 16_384
_SAMPLE_UNITS = 1024
_SHORT_LINE = 40

# Text also uses these control bytes: layout, terminal escapes, ISO 2022 shifts, DOS's end of file.
_TEXT_BYTES = b"\a\b\t\n\v\f\r\x0e\x0f\x1a\x1b" + bytes(range(0x20, 0x100))
_SPACES = frozenset(map(ord, " \t\n\r、。，"))

# The mark, the bytes in a code unit, and the byte order. UTF-32's mark begins like UTF-16's.
_WIDE = (
    (codecs.BOM_UTF32_LE, 4, "<"),
    (codecs.BOM_UTF32_BE, 4, ">"),
    (codecs.BOM_UTF16_LE, 2, "<"),
    (codecs.BOM_UTF16_BE, 2, ">"),
)


def is_narrow_text(head: bytes) -> bool:
    """UTF-8 or a legacy encoding. One stray control byte in a hundred is forgiven; noise has eight."""
    sample = head[:_SAMPLE_BYTES]
    strays = sample.translate(None, _TEXT_BYTES)
    if not strays:
        return True
    # Zeros near the start are a binary header, or the other halves of wide characters.
    forgiven = max(len(sample) // 100, len(sample) > _SHORT_LINE)
    return len(strays) <= forgiven and sample.count(0, 0, 512) <= 1 and 0 not in sample[:16]


def narrowed(head: bytes, size: int) -> bytes | None:
    """For UTF-16 or UTF-32 text, its opening at a byte a character, enough to spot markup. Else None."""
    for mark, width, order in _WIDE:
        marked = head.startswith(mark)
        body = head.removeprefix(mark)[: _SAMPLE_UNITS * width]
        count = len(body) // width
        units = struct.unpack_from(f"{order}{count}{'H' if width == 2 else 'I'}", body)
        if _are_marked_text(units) if marked else size % width == 0 and _are_unmarked_text(units):
            return bytes(min(unit, 0xFF) for unit in units)
    return None


def _are_marked_text(units: tuple[int, ...]) -> bool:
    return sum(not _is_common(unit) for unit in units) <= 2 + len(units) // 10


def _are_unmarked_text(units: tuple[int, ...]) -> bool:
    """Without a mark, it takes more to tell text from an array of small numbers."""
    if not units or not all(map(_is_common, units)):
        return False
    return max(units) < 0x80 or not _SPACES.isdisjoint(units) or len({unit >> 8 for unit in units}) <= 2


def _is_common(unit: int) -> bool:
    """False for controls, and for the private and rare ranges, which a quarter of random units hit."""
    if unit < 0x20:
        return unit in _TEXT_BYTES
    return (
        unit < 0x3400
        or 0x4E00 <= unit < 0xA000
        or 0xAC00 <= unit < 0xE000
        or 0xFB00 <= unit < 0xFFFE
        or 0x1D000 <= unit < 0x30000
    )
