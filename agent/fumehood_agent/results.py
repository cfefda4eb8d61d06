"""Keeps the output folder a true picture of the input folder as it is now."""

import re

from fumehood_core.folders import PARTIAL_PREFIX
from fumehood_core.ids import record_path, text_path, thumbnail_path
from fumehood_core.output import PAST_JSONL, SUMMARY, OutputFolder, run_path
from fumehood_core.pipeline import Reader
from fumehood_core.plan import Plan
from fumehood_core.records import NO_USAGE, Problem, Record, RunSummary
from fumehood_core.tables import Tables

RUNS_KEPT = 20

_THUMBNAIL = re.compile(r"thumbnails/([0-9a-f]{64})\.jpg")
_is_draft = re.compile(rf"(.*/)?{re.escape(PARTIAL_PREFIX)}[0-9a-f]+", re.DOTALL).fullmatch
_INTERRUPTED = Problem(code="interrupted", message="This has changed, and the run stopped early. Run again.")


class Results:
    def __init__(self, plan: Plan, output: OutputFolder) -> None:
        self.output = output
        readers = [
            each.specialist for each in plan.assignments.values() if isinstance(each.specialist, Reader)
        ]
        self.tables = Tables(name for reader in readers for name in reader.fields)
        self._keep_text = plan.keep_text
        self._thumbnails = set(output.files("thumbnails"))
        self._unclaimed = set(output.files("items"))
        self._first_ids: dict[str, str] = {}
        self._first_changed: set[str] = set()
        self._begun: dict[str, str] = {}
        """The hashes of the items that were seen and have no record yet."""

    def first_id(self, item_id: str, sha256: str) -> str:
        """The first ID with these bytes, so far. Members turn up out of order, so `finish` looks again."""
        self._begun[item_id] = sha256
        first = self._first_ids.setdefault(sha256, item_id)
        if item_id < first:
            first = self._first_ids[sha256] = item_id
            self._first_changed.add(sha256)
        return first

    def duplicate_of(self, item_id: str, sha256: str | None) -> str | None:
        first = self.first_id(item_id, sha256) if sha256 else item_id
        return None if first == item_id else first

    def has_record(self, item_id: str) -> bool:
        return record_path(item_id) in self._unclaimed

    def has_thumbnail(self, sha256: str) -> bool:
        return thumbnail_path(sha256) in self._thumbnails

    def save(self, record: Record) -> None:
        """A record that is already there, to the byte, is not written again."""
        path, line = record_path(record.id), record.line()
        before = self.output.read(path) if path in self._unclaimed else None
        if before != line + b"\n":
            if before and not self._keep_text and f'"sha256":"{record.sha256}"'.encode() not in before:
                self.output.remove(text_path(record.id))
            self.output.write(path, line + b"\n")
        self._unclaimed.discard(path)
        self._begun.pop(record.id, None)
        self.tables.add(record, line)

    def carried_over(self, record: Record) -> Record:
        """An earlier run's record, as a row of this run, which spent nothing on it."""
        duplicate_of = self.duplicate_of(record.id, record.sha256)
        return record.model_copy(update={"usage": NO_USAGE, "duplicate_of": duplicate_of})

    def save_text(self, item_id: str, text: str | None) -> None:
        path = text_path(item_id)
        if text is None:
            self.output.remove(path)
        elif self.output.read(path) != (data := text.encode()):
            self.output.write(path, data)

    def save_thumbnail(self, sha256: str, jpeg: bytes | None) -> None:
        if jpeg and not self.has_thumbnail(sha256):
            self.output.write(thumbnail_path(sha256), jpeg)
            self._thumbnails.add(thumbnail_path(sha256))

    def settle(self, *, complete: bool) -> None:
        """Deals with the records that no item claimed. An interrupted run cannot tell that they are stale."""
        for path in list(self._unclaimed):
            record = self.output.record_at(path)
            if record and not complete and self._begun.get(record.id, record.sha256) == record.sha256:
                self.save(self.carried_over(record))
            elif record and not complete:
                self.output.remove(text_path(record.id))
                self.save(Record(id=record.id, parent=record.parent, status="skipped", error=_INTERRUPTED))
            elif record:
                self.output.remove(text_path(record.id))
                self.output.remove(path)
            elif _is_draft(path):
                self.output.remove(path)
        for record in self.tables.with_hashes(self._first_changed) if self._first_changed else []:
            if (first := self.duplicate_of(record.id, record.sha256)) != record.duplicate_of:
                record = record.model_copy(update={"duplicate_of": first})
                line = record.line()
                self.output.write(record_path(record.id), line + b"\n")
                self.tables.replace(record, line)

    def finish(self, summary: RunSummary) -> None:
        self.tables.write(self.output, summary)
        for path in self._thumbnails:
            if (named := _THUMBNAIL.fullmatch(path)) and named[1] not in self._first_ids:
                self.output.remove(path)
        written = [*self.output.files("", deep=False), *self.output.files("text"), *self.output.files("runs")]
        for path in filter(_is_draft, [*written, *self._thumbnails]):  # left by a run that was killed
            self.output.remove(path)
        # Traces stay: a remembered answer points to the trace of the run that paid for it.
        for run_id in self.output.run_ids()[:-RUNS_KEPT]:
            self.output.remove(run_path(run_id, PAST_JSONL))
            self.output.remove(run_path(run_id, SUMMARY))
