"""Formats that announce themselves in their first bytes.

Where a format's mark is a few letters ("BM", "MZ", "ID3"), its pattern goes on into the header's
structure, so that text which happens to begin with those letters stays text.
"""

import re
from functools import cache

from fumehood_agent.classify.source import Source
from fumehood_agent.classify.text import is_narrow_text
from fumehood_core.kinds import Kind

_HEADER_BYTES = 4096
_NOT_ZERO = rb"(?!\0\0).."
_FTYP = rb"\0\0..ftyp"

# The first match wins. Patterns have no capturing groups.
_SIGNATURES: dict[Kind, dict[str, bytes]] = {
    "pdf": {"application/pdf": rb"%PDF-"},
    "document": {"application/rtf": rb"\{\\rtf|\xef\xbb\xbf\{\\rtf"},
    "image": {
        "image/png": rb"\x89PNG\r\n\x1a\n",
        "image/jpeg": rb"\xff\xd8\xff",
        "image/gif": rb"GIF8[79]a",
        "image/webp": rb"RIFF....WEBP",
        "image/tiff": rb"II[*+]\0|MM\0[*+]",
        "image/avif": _FTYP + rb"(?:avi[fs]|m[is]f1(?:....){1,8}avi[fs])",
        "image/heif": _FTYP + rb"(?:hei[cxms]|hev[cxms]|m[is]f1)",
        "image/jp2": rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
        "image/bmp": rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0"
        rb"|[\x28\x6c\x7c]\0\0\0..\0\0....\x01\0[\x01\x04\x08\x10\x18\x20]\0",
        "image/vnd.microsoft.icon": rb"\0\0[\x01\x02]\0[^\0]\0.{12}..\0\0",
        "image/icns": rb"icns[\0-\x08]",
        "image/vnd.adobe.photoshop": rb"8BPS\0\x01",
        "image/vnd.zbrush.pcx": rb"\x0a[\0\x02-\x05]\x01[\x01\x02\x04\x08]|\xb1\x68\xde\x3a",
        "image/vnd.ms-dds": rb"DDS \x7c\0\0\0",
        "image/qoi": rb"qoif\0.{7}[\x03\x04]",
        "image/sgi": rb"\x01\xda[\0\x01][\x01\x02]\0[\x01-\x03]",
        "image/x-sun-raster": rb"\x59\xa6\x6a\x95",
        "image/x-blp": rb"BLP[12][\0\x01]\0\0\0",
        "image/x-msp": rb"(?:DanM|LinS).[\0-\x08]",
        "image/fits": rb"SIMPLE  = {20}T",
        "image/wmf": rb"\xd7\xcd\xc6\x9a\0\0",
        "image/emf": rb"\x01\0\0\0.{36} EMF",
        "image/x-xpixmap": rb"/\* XPM \*/",
        "image/x-xbitmap": rb"#define \S{0,200}_width \d+\s+#define \S{0,200}_height \d+\s.{0,400}_bits\[\]",
        # TGA has no mark: this is its colour map, origin, size and depth.
        "image/x-tga": rb".(?:\0[\x02\x03\x0a\x0b]\0{4}[\0\x0f\x10\x18\x20]"
        rb"|\x01[\x01\x02\x09\x0a].\0.[\0\x01][\x0f\x10\x18\x20])"
        rb"...." + _NOT_ZERO + _NOT_ZERO + rb"[\x01\x08\x0f\x10\x18\x20][\0-\x3f]",
    },
    "archive": {
        "application/gzip": rb"\x1f\x8b\x08",
        "application/x-bzip2": rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)",
        "application/x-xz": rb"\xfd7zXZ\0",
        "application/zstd": rb"\x28\xb5\x2f\xfd",
        "application/x-7z-compressed": rb"7z\xbc\xaf\x27\x1c",
        "application/vnd.rar": rb"Rar!\x1a\x07",
        "application/x-lz4": rb"\x04\x22\x4d\x18",
        "application/x-lzip": rb"LZIP\x01",
        "application/x-compress": rb"\x1f\x9d[\x89-\x90]",
        "application/vnd.ms-cab-compressed": rb"MSCF\0\0\0\0",
    },
    "binary": {
        "audio/mpeg": rb"ID3[\x02-\x04]\0|\xff[\xe3\xf2\xf3\xfa\xfb].{0,40}\0",
        "audio/flac": rb"fLaC[\0\x80]\0",
        "audio/wav": rb"RIFF....WAVE",
        "audio/aiff": rb"FORM....AIF[FC]",
        "audio/midi": rb"MThd\0\0\0\x06",
        "audio/mp4": _FTYP + rb"M4[AB] ",
        "application/ogg": rb"OggS\0",
        "video/quicktime": _FTYP + rb"qt  ",
        "video/mp4": _FTYP,
        "video/webm": rb"\x1a\x45\xdf\xa3.{0,60}webm",
        "video/matroska": rb"\x1a\x45\xdf\xa3",
        "video/x-msvideo": rb"RIFF....AVI ",
        "video/mpeg": rb"\0\0\x01[\xb3\xba][^\0]",
        "image/jxl": rb"\0\0\0\x0cJXL \r\n\x87\n",  # a picture, but none that the sandbox can open
        "font/woff": rb"wOFF(?:\0\x01\0\0|OTTO)",
        "font/woff2": rb"wOF2(?:\0\x01\0\0|OTTO)",
        "application/vnd.sqlite3": rb"SQLite format 3\0",
        "application/vnd.apache.parquet": rb"PAR1\x15",
        "application/x-hdf5": rb"\x89HDF\r\n\x1a\n",
        "application/wasm": rb"\0asm",
        "application/x-elf": rb"\x7fELF",
        "application/vnd.microsoft.portable-executable": rb"MZ.{58}..\0\0.{0,1024}PE\0\0",
    },
}

_GAP = rb"(?:\s|#[^\r\n]*[\r\n])+"
_NETPBM = re.compile(rb"P([1-6fF])" + _GAP + rb"(\d{1,9})" + _GAP + rb"(\d{1,9})[\s#]")
_COMMENT = re.compile(rb"#[^\r\n]*")
_TAR_CHECKSUM = re.compile(rb" *([0-7]{1,7})[\0 ]")
_PDF_START = re.compile(rb"%PDF-\d\.\d.{0,200}?\d\s+\d+\s+obj", re.DOTALL)


@cache
def _matcher() -> tuple[re.Pattern[bytes], list[tuple[Kind, str]]]:
    """One pattern for all formats. The empty group that ends each branch says which one matched."""
    formats = [(kind, media_type) for kind, patterns in _SIGNATURES.items() for media_type in patterns]
    branches = (b"(?:%b)()" % _SIGNATURES[kind][media_type] for kind, media_type in formats)
    return re.compile(b"|".join(branches), re.DOTALL), formats


def signed_format(head: bytes) -> tuple[Kind, str] | None:
    pattern, formats = _matcher()
    found = pattern.match(head, 0, _HEADER_BYTES)
    return formats[found.lastindex - 1] if found and found.lastindex else None


def is_tar(head: bytes) -> bool:
    """By the header's checksum, since the oldest tars have no mark."""
    found = _TAR_CHECKSUM.match(head, 148, 156)
    if not found or len(head) < 512 or head.find(0, 0, 512) < 0:
        return False
    return int(found[1], 8) == sum(head[:148]) + sum(b" " * 8) + sum(head[156:512])


def is_netpbm(head: bytes, size: int) -> bool:
    """A note may begin "P1 10 20" too, so the pixels that the header promises must follow."""
    found = _NETPBM.match(head, 0, _HEADER_BYTES)
    if not found:
        return False
    pixels, after = int(found[2]) * int(found[3]), head[found.end() - 1 : _HEADER_BYTES]
    if found[1] in b"123":
        return size > pixels and _COMMENT.sub(b"", after).translate(None, b" \t\r\n").isdigit()
    if not is_narrow_text(after) or not after.isascii():
        return True
    bits = {b"4": 1, b"5": 8, b"6": 24}.get(found[1], 32)
    return size - found.end() >= pixels * bits / 8 >= 64


def is_pdf_after_junk(source: Source) -> bool:
    """Viewers accept a header anywhere in the first KiB. Text that only quotes a PDF ends otherwise."""
    start = source.head.find(b"%PDF-", 0, 1024)
    if start < 0 or not _PDF_START.match(source.head, start, _HEADER_BYTES):
        return False
    return not is_narrow_text(source.head) or source.tail(64).rstrip().endswith(b"%%EOF")
