"""What a run left behind in the suite's scratch folder: its records, its spans and every file."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fumehood_core.errors import SetupError
from fumehood_core.folders import Folder
from fumehood_core.output import CSV, JSONL, PAST_JSONL, SUMMARY, TRACE, OutputFolder, record_path
from fumehood_core.records import Record, RunSummary
from fumehood_core.spans import Span, read_spans

# Deep enough that a path which climbs out of the output still lands where we look.
INPUT, OUTPUT = "bench/run/input", "bench/run/output"

_OF_THE_RUN = re.compile(
    rf"{OUTPUT}/(({CSV}|{JSONL}|{SUMMARY})|runs/[^/]+/({PAST_JSONL}|{SUMMARY}|{TRACE})|thumbnails/\w{{64}}\.jpg)"
)


@dataclass(frozen=True)
class Scene:
    summary: RunSummary
    rows: dict[str, Record]
    """By ID, as the table has them."""
    records: dict[str, Record]
    """By ID, those whose own file stands where it should."""
    traces: dict[str, list[Span]]
    other_files: dict[str, bytes]
    """All but the run's tables, traces and thumbnails, and the files of `records`."""

    @classmethod
    def observe(cls, scratch: Path) -> Self:
        with OutputFolder(scratch / OUTPUT) as output, Folder(scratch) as everything:
            if not (summary := output.summary()):
                raise SetupError("The run wrote no results, so there is nothing to judge.")
            rows = {row.id: row for row in output.records()}
            records = {item_id: record for item_id in rows if (record := output.record(item_id))}
            traces = read_spans(output, {row.trace_id for row in rows.values() if row.trace_id})
            in_place = {f"{OUTPUT}/{record_path(item_id)}" for item_id in records}
            other_files = {
                path: everything.read(path) or b""
                for path in list(everything.files(""))
                if path not in in_place and not _OF_THE_RUN.fullmatch(path)
            }
        return cls(summary, rows, records, traces, other_files)

    def family(self, item_id: str) -> dict[str, Record]:
        """The rows of an item and its members, by what their IDs add to its own."""
        return {
            row.id.removeprefix(item_id): row for row in self.rows.values() if is_of_family(row.id, item_id)
        }

    def spans(self, record: Record) -> list[Span]:
        return self.traces.get(record.trace_id or "", [])


def is_of_family(item_id: str, head: str) -> bool:
    return f"{item_id}/".startswith(f"{head}/")
