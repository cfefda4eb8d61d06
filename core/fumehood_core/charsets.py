"""How the zones that read text choose its encoding."""

from collections.abc import Callable
from typing import Any

# UTF-16 without a byte-order mark, and ISO-2022, can be valid UTF-8 too. These bytes give them away.
_TELLTALES = (*(bytes([control]) for control in range(7)), b"\x0e", b"\x1b$")

# With these to choose from, chardet reads the € of a short Windows invoice as a Hebrew letter.
RARE = (
    *(f"cp{page}" for page in (437, 737, 775, 852, 855, 856, 857, 858, 860, 861, 862, 863, 864, 865, 869)),
    *(f"iso8859-{part}" for part in (3, 4, 10, 14, 16)),
    *(f"mac-{script}" for script in ("cyrillic", "greek", "iceland", "latin2", "turkish")),
    *("cp720", "cp1006", "cp1125", "hp-roman8", "koi8-t", "kz1048", "ptcp154"),
)


def encodes_with_controls(data: bytes | bytearray) -> bool:
    return any(telltale in data for telltale in _TELLTALES)


def guess_encoding(data: bytes, detect: Callable[..., Any]) -> str | None:
    """None for binary data. `detect` is chardet's, which only a zone that parses may import."""
    # chardet takes a coloured log, or DOS's end-of-file mark, for binary data.
    whole = data if encodes_with_controls(data) else data.translate(None, b"\a\b\v\x1a\x1b")
    encoding: str | None = detect(
        whole, max_bytes=len(whole), prefer_superset=True, compat_names=False, exclude_encodings=RARE
    )["encoding"]
    return encoding
