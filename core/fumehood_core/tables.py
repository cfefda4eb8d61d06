"""Writes results.csv, results.jsonl and run.json, in order of ID, without holding the records in memory."""

import codecs
import csv
import gzip
import io
import json
import marshal
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, Self

from fumehood_core.output import CSV, JSONL, PAST_JSONL, SUMMARY, OutputFolder, run_path
from fumehood_core.records import Record, RunSummary, Source, Status
from fumehood_core.rows import Cell, Columns, rows_of

_RECORDS_AT_ONCE = 128

# A spreadsheet may split on semicolons, tabs or line ends, whatever the quotes say, and start a cell there.
_FORMULA_START = re.compile(r"""(?:\A|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@＝＋－＠])""")
_MAY_HOLD_FORMULA = re.compile(r"[=+\-@＝＋－＠]").search


class Tables:
    def __init__(self, declared_fields: Iterable[str] = ()) -> None:
        self.statuses: Counter[Status] = Counter()
        self.sources: Counter[Source] = Counter()
        self._columns = Columns(declared_fields)
        self._pending: list[tuple[object, ...]] = []
        self._spool = sqlite3.connect("")  # a temporary file, gone when it is closed
        self._spool.executescript(
            "pragma page_size = 32768; pragma journal_mode = off;"
            "create table records (id text primary key, status, sha256, line, rows)"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def add(self, record: Record, line: bytes) -> None:
        """`line` is the record as JSON."""
        self.statuses[record.status] += 1
        if record.source:
            self.sources[record.source] += 1
        self.replace(record, line)

    def replace(self, record: Record, line: bytes) -> None:
        """For a record that was added, and keeps its status and source."""
        rows = rows_of(record)
        for _, cells, _ in rows:
            self._columns.note(cells)
        self._pending.append((record.id, record.status, record.sha256, line, marshal.dumps(rows)))
        if len(self._pending) == _RECORDS_AT_ONCE:
            self._flush()

    def with_hashes(self, hashes: Iterable[str]) -> list[Record]:
        query = "select line from records where sha256 in (select value from json_each(?))"
        lines = self._select(query, json.dumps(list(hashes)))
        return [Record.model_validate_json(line) for (line,) in lines]

    def write(self, output: OutputFolder, summary: RunSummary) -> None:
        """At the end of a run: its copy for the history, then the tables."""
        with (
            output.replacing(run_path(summary.run_id, PAST_JSONL)) as copy,
            gzip.GzipFile("", "wb", 1, copy, mtime=0) as packed,
        ):
            packed.writelines(self._lines())
        output.write(run_path(summary.run_id, SUMMARY), summary.model_dump_json(indent=2).encode() + b"\n")
        self.write_current(output, summary)

    def write_current(self, output: OutputFolder, summary: RunSummary) -> None:
        """The summary goes last, so that it never describes tables that are not there."""
        with output.replacing(JSONL) as file:
            file.writelines(self._lines())
        with output.replacing(CSV) as file:
            self._write_csv(file)
        with output.replacing(SUMMARY) as file:
            file.write(summary.model_dump_json(indent=2).encode().removesuffix(b"\n}") + b',\n  "items": [')
            self._write_statuses(file)
            file.write(b"\n  ]\n}\n")

    def _flush(self) -> None:
        self._spool.executemany("replace into records values (?, ?, ?, ?, ?)", self._pending)
        self._pending.clear()

    def _select(self, query: str, *parameters: str) -> sqlite3.Cursor:
        self._flush()
        return self._spool.execute(query, parameters)

    def _lines(self) -> Iterator[bytes]:
        cursor = self._select("select line from records order by id")
        while some := cursor.fetchmany(_RECORDS_AT_ONCE):
            yield b"\n".join([line for (line,) in some]) + b"\n"

    def _write_statuses(self, file: IO[bytes]) -> None:
        separator = b"\n    "
        for (entry,) in self._select(
            "select json_object('id', id, 'status', status) from records order by id"
        ):
            file.write(separator + entry.encode())
            separator = b",\n    "

    def _write_csv(self, file: IO[bytes]) -> None:
        file.write(codecs.BOM_UTF8)  # Excel needs it to see UTF-8
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")
        writer = csv.writer(text)
        writer.writerow(_inert(self._columns.header()))
        fields = self._columns.fields()
        for (rows,) in self._select("select rows from records order by id"):
            for leading, cells, trailing in marshal.loads(rows):
                writer.writerow(_inert((*leading, *map(cells.get, fields), *trailing)))
        text.detach()


def _inert(cells: Iterable[Cell]) -> list[Cell]:
    return [
        _FORMULA_START.sub("'", cell) if isinstance(cell, str) and _MAY_HOLD_FORMULA(cell) else cell
        for cell in cells
    ]
