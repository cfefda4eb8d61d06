"""Tells text from other bytes, and reads it as the sandbox does."""

import codecs
import io
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from fumehood_core.assistant.work_orders import MIB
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
    data: bytes
    encoding: str
    mark: bytes

    @property
    def content(self) -> str:
        return self.data[len(self.mark) :].decode(self.encoding, "replace")

    def lines(self) -> Iterator[str]:
        """Without their ends. They are decoded as they are wanted, so a long file costs only its bytes."""
        stream = io.BytesIO(self.data)
        stream.seek(len(self.mark))
        return (line.removesuffix("\n") for line in io.TextIOWrapper(stream, self.encoding, "replace"))

    def holding(self, content: str) -> "Text":
        return self._replace(data=self.mark + content.encode(self.encoding))


def decode(data: bytes) -> Text | None:
    if data.startswith(_DOCUMENTS):
        return None
    mark = next(filter(data.startswith, _MARKED), b"")
    encoding = _MARKED.get(mark) or _encoding_of(data)
    return Text(data, encoding, mark) if encoding else None


def _encoding_of(data: bytes) -> str | None:
    with suppress(UnicodeDecodeError):
        if not encodes_with_controls(data):
            for _ in codecs.iterdecode((data[at : at + MIB] for at in range(0, len(data), MIB)), "utf-8"):
                pass
            return "utf-8"
    import chardet  # which takes longer to load than the rest of a call

    return guess_encoding(data, chardet.detect)
