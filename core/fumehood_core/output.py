"""Reads the output folder: records, tables and past runs."""

import gzip
import hashlib
import json
from collections.abc import Iterator
from io import BufferedReader
from typing import IO, cast

from pydantic import ValidationError

from fumehood_core.errors import SetupError
from fumehood_core.folders import Folder
from fumehood_core.ids import record_path, text_path, thumbnail_path
from fumehood_core.records import Record, RunSummary

__all__ = ["OutputFolder", "record_path", "run_path", "text_path", "thumbnail_path"]

SUMMARY = "run.json"
JSONL = "results.jsonl"
CSV = "results.csv"
PAST_JSONL = "results.jsonl.gz"
TRACE = "trace.jsonl"
LONGEST_LINE_BYTES = 64 << 20


def run_path(run_id: str, name: str) -> str:
    return f"runs/{run_id}/{name}"


class OutputFolder(Folder):
    def record(self, item_id: str) -> Record | None:
        return self.record_at(record_path(item_id))

    def record_at(self, relative: str) -> Record | None:
        """None unless the file is a record, and stands where its ID says."""
        try:
            record = Record.model_validate_json(self.read(relative) or b"")
        except ValidationError:
            return None
        return record if record_path(record.id) == relative else None

    def records(self, run_id: str | None = None) -> Iterator[Record]:
        """The table as it is now, or as a past run left it."""
        name = run_path(run_id, PAST_JSONL) if run_id else JSONL
        if not (file := self.open(name)):
            return
        with file:
            lines = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if run_id else file
            try:
                while line := lines.readline(LONGEST_LINE_BYTES):
                    yield Record.model_validate_json(line)
            except (ValidationError, gzip.BadGzipFile, EOFError) as error:
                raise self._damaged(name) from error

    def records_digest(self) -> str | None:
        """Changes with any record, also within one run: a review rewrites them."""
        if not (file := self.open(JSONL)):
            return None
        with file:
            return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()

    def summary(self, run_id: str | None = None) -> RunSummary | None:
        name = run_path(run_id, SUMMARY) if run_id else SUMMARY
        if (data := self.read(name)) is None:
            return None
        try:
            return RunSummary.model_validate(json.loads(data), extra="ignore")
        except (ValueError, TypeError) as error:
            raise self._damaged(name) from error

    def run_ids(self) -> list[str]:
        """The past runs whose tables are kept, oldest first."""
        runs = sorted(name for name, is_folder in self.entries("runs") if is_folder)
        return [run_id for run_id in runs if (SUMMARY, False) in self.entries(f"runs/{run_id}")]

    def _damaged(self, name: str) -> SetupError:
        return SetupError(f"{self.path / name} is not as fumehood wrote it. Run again to rebuild the tables.")
