"""The bulky parts of an item: its thumbnail, its trace, its kept text, the words around its quotes.

A page cannot hold these for every item of a large run, so those that need a look come first.
"""

import base64
import heapq
from collections.abc import Iterator
from typing import Any, NamedTuple

from fumehood.report.surroundings import Recall, surroundings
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
    has_quotes: bool


class Exhibits:
    def __init__(self, output: OutputFolder, recall: Recall) -> None:
        self._output = output
        self._recall = recall
        self._candidates: list[_Candidate] = []
        self.seconds: dict[int, float] = {}
        """How long each gathered item took when it was answered, by its number."""

    def consider(self, number: int, record: Record, *, is_wrong: bool) -> None:
        is_ok = record.status == "ok"
        self._candidates.append(
            _Candidate(
                not is_wrong, is_ok, number, record.id, record.sha256, record.trace_id, bool(record.evidence)
            )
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
            around = self._around(item, text)
            room -= len(thumbnail or "") + len(text or "") + sum(len(a + b) for a, b in around.values())
            if spans := traces.get(item.trace_id or "", []):
                self.seconds[item.number] = round(max(span.end for span in spans) - spans[0].start, 4)
            exhibits[item.number] = {
                "thumbnail": thumbnail,
                "text": text,
                "textIsCut": is_cut,
                "around": around,
                "spans": spans,
            }
        yield from sorted(exhibits.items())

    def _thumbnail(self, item: _Candidate) -> str | None:
        data = self._output.read(thumbnail_path(item.sha256), _THUMBNAIL_BYTES) if item.sha256 else None
        return base64.b64encode(data).decode() if data and data.startswith(_JPEG) else None

    def _around(self, item: _Candidate, kept: str | None) -> dict[str, tuple[str, str]]:
        if not (item.has_quotes and item.sha256 and (record := self._output.record(item.id))):
            return {}
        return surroundings(record.evidence, kept or self._recall(item.sha256) or "")

    def _text(self, item: _Candidate) -> tuple[str | None, bool]:
        if not (file := self._output.open(text_path(item.id))):
            return None, False
        with file:
            return file.read(_TEXT_BYTES).decode(errors="ignore"), bool(file.read(1))
