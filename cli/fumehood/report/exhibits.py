"""The bulky parts of an item: its thumbnail, its trace and its kept text.

A page cannot hold these for every item of a large run, so those that need a look come first.
"""

import base64
import heapq
from collections.abc import Iterator
from typing import Any, NamedTuple

from fumehood_core.output import OutputFolder, text_path, thumbnail_path
from fumehood_core.records import Record
from fumehood_core.spans import read_spans

MOST_ITEMS = 5000
MOST_BYTES = 48 << 20

_THUMBNAIL_BYTES = 256 << 10
_TEXT_BYTES = 32 << 10
_JPEG = b"\xff\xd8\xff"


class _Candidate(NamedTuple):
    is_right: bool
    is_ok: bool
    number: int
    id: str
    sha256: str | None
    trace_id: str | None


class Exhibits:
    def __init__(self, output: OutputFolder) -> None:
        self._output = output
        self._candidates: list[_Candidate] = []
        self.seconds: dict[int, float] = {}
        """How long each gathered item took when it was answered, by its number."""

    def consider(self, number: int, record: Record, *, is_wrong: bool) -> None:
        is_ok = record.status == "ok"
        self._candidates.append(
            _Candidate(not is_wrong, is_ok, number, record.id, record.sha256, record.trace_id)
        )

    def gathered(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """In order of number."""
        chosen = heapq.nsmallest(MOST_ITEMS, self._candidates)
        traces = read_spans(self._output, {item.trace_id for item in chosen if item.trace_id})
        exhibits, room = {}, MOST_BYTES
        for item in chosen:
            if room <= 0:
                break
            thumbnail, (text, is_cut) = self._thumbnail(item), self._text(item)
            room -= len(thumbnail or "") + len(text or "")
            if spans := traces.get(item.trace_id or "", []):
                self.seconds[item.number] = round(max(span.end for span in spans) - spans[0].start, 4)
            exhibits[item.number] = {
                "thumbnail": thumbnail,
                "text": text,
                "textIsCut": is_cut,
                "spans": spans,
            }
        yield from sorted(exhibits.items())

    def _thumbnail(self, item: _Candidate) -> str | None:
        data = self._output.read(thumbnail_path(item.sha256), _THUMBNAIL_BYTES) if item.sha256 else None
        return base64.b64encode(data).decode() if data and data.startswith(_JPEG) else None

    def _text(self, item: _Candidate) -> tuple[str | None, bool]:
        if not (file := self._output.open(text_path(item.id))):
            return None, False
        with file:
            return file.read(_TEXT_BYTES).decode(errors="ignore"), bool(file.read(1))
