"""Tells text from other bytes, and reads it as the sandbox does."""

import codecs
from contextlib import suppress
from typing import NamedTuple

from fumehood_core.charsets import encodes_with_controls, guess_encoding

_DOCUMENTS = (b"%PDF-", b"{\\rtf", b"PK\x03\x04")  # the first two can be all ASCII
_MARKED = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class Text(NamedTuple):
    content: str
    encoding: str
    mark: bytes

    def encoded(self, content: str) -> bytes:
        return self.mark + content.encode(self.encoding)


def decode(data: bytes) -> Text | None:
    if data.startswith(_DOCUMENTS):
        return None
    mark = next(filter(data.startswith, _MARKED), b"")
    if not (encoding := _MARKED.get(mark) or _encoding_of(data)):
        return None
    return Text(data[len(mark) :].decode(encoding, "replace"), encoding, mark)


def _encoding_of(data: bytes) -> str | None:
    with suppress(UnicodeDecodeError):
        if not encodes_with_controls(data):
            data.decode()
            return "utf-8"
    import chardet  # which takes longer to load than the rest of a call

    return guess_encoding(data, chardet.detect)
