"""What each `process_*` tool measures. No field is free text, so a file cannot speak through one."""

import encodings
import pkgutil
from functools import cache
from typing import Literal

from pydantic import Field, NonNegativeInt, field_validator

from fumehood_core.shapes import Closed

# fmt: off
ImageFormat = Literal[
    "AVIF", "BLP", "BMP", "CUR", "DCX", "DDS", "DIB", "EPS", "FITS", "FLI", "FTEX", "GBR", "GIF", "HEIF",
    "ICNS", "ICO", "IM", "JPEG", "JPEG2000", "JXL", "MPO", "MSP", "PCD", "PCX", "PIXAR", "PNG", "PPM", "PSD",
    "QOI", "SGI", "SPIDER", "SUN", "TGA", "TIFF", "WEBP", "WMF", "XBM", "XPM", "other",
]
ImageMode = Literal[
    "1", "CMYK", "F", "HSV", "I", "I;16", "I;16B", "I;16L", "L", "LA", "LAB", "P", "PA", "RGB", "RGBA",
    "RGBX", "YCbCr", "other",
]
ArchiveFormat = Literal[
    "7z", "ar", "bzip2", "cab", "compress", "gzip", "lz4", "lzip", "rar", "tar", "xz", "zip", "zstd", "other",
]
# fmt: on
DocumentFormat = Literal["doc", "docx", "epub", "html", "odg", "odp", "odt", "ppt", "pptx", "rtf"]
TableFormat = Literal["ods", "xls", "xlsb", "xlsx"]
EmailFormat = Literal["eml", "mbox", "msg"]


class Measurement(Closed):
    bytes: NonNegativeInt


class TextMeasurement(Measurement):
    characters: NonNegativeInt
    """Code points, less a byte-order mark."""
    lines: NonNegativeInt
    encoding: str

    @field_validator("encoding")
    @classmethod
    def _is_a_codec(cls, name: str) -> str:
        if name.replace("-", "_") not in _codecs():
            raise ValueError("not one of Python's codecs")
        return name


class ImageMeasurement(Measurement):
    format: ImageFormat
    width: NonNegativeInt
    """As stored, before any EXIF rotation."""
    height: NonNegativeInt
    mode: ImageMode
    frames: NonNegativeInt


class PdfMeasurement(Measurement):
    pages: NonNegativeInt
    characters: NonNegativeInt


class DocumentMeasurement(Measurement):
    format: DocumentFormat
    characters: NonNegativeInt
    words: NonNegativeInt


class TableMeasurement(Measurement):
    format: TableFormat
    sheets: NonNegativeInt
    rows: NonNegativeInt
    """Rows that hold a value, in all sheets."""
    cells: NonNegativeInt


class EmailMeasurement(Measurement):
    format: EmailFormat
    messages: NonNegativeInt
    attachments: NonNegativeInt
    characters: NonNegativeInt


class ArchiveMeasurement(Measurement):
    format: ArchiveFormat
    members: NonNegativeInt
    unpacked_bytes: NonNegativeInt | None
    """None for a stream that cannot be decompressed here."""


class BinaryMeasurement(Measurement):
    algorithm: Literal["sha256"]
    hash: str = Field(pattern=r"^[0-9a-f]{64}$")


@cache
def _codecs() -> frozenset[str]:
    return frozenset(module.name for module in pkgutil.iter_modules(encodings.__path__))
