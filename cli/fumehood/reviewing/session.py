"""One review of one output folder: chooses items, opens them, and keeps what was decided."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fumehood.outputs import last_run
from fumehood.reviewing.case import Case, checked_file, declared_values
from fumehood.reviewing.publishing import publish
from fumehood.reviewing.store import Store
from fumehood.running.request import Folders
from fumehood_core.errors import SetupError
from fumehood_core.journeys import Journeys
from fumehood_core.kinds import KINDS_WITH_MEMBERS
from fumehood_core.output import OutputFolder, text_path
from fumehood_core.records import Correction, Record, Status
from fumehood_core.typed import Mistyped

_UNNOTICED_SECONDS = 0.5
_LONGEST_TEXT_BYTES = 64 << 20


class Session:
    def __init__(self, output: OutputFolder, store: Store, input_folder: Path | None) -> None:
        self._output = output
        self._store = store
        self._lines: dict[str, bytes] = {}  # as JSON, a tenth of the size
        self._ids: defaultdict[str, list[str]] = defaultdict(list)
        self._statuses: dict[str, Status] = {}
        self._unseen: dict[str, Status] = {}
        self._containers: dict[str, str | None] = {}
        self._is_published = True
        with last_run(output) as summary:
            self.summary = summary
            self._journeys, self._corrections = Journeys(summary), store.corrections()
            started = time.monotonic()
            for record in output.records():
                self._take_in(record)
            self._is_small = time.monotonic() - started < _UNNOTICED_SECONDS / 3
        self._folders = Folders((input_folder or Path(summary.input)).resolve(), output.path.resolve())
        if self._folders.input.is_relative_to(self._folders.output):
            raise SetupError("The input cannot lie inside the output. Name the real one with --input.")

    def _take_in(self, written: Record) -> None:
        record = self._current(written)
        self._is_published &= record is written or record == written
        self._lines[record.id] = written.model_dump_json(
            exclude={"transcript"}, exclude_defaults=True
        ).encode()
        self._statuses[record.id] = record.status
        if record.kind in KINDS_WITH_MEMBERS:
            self._containers[record.id] = record.sha256
        if record.sha256:
            twins = self._ids[record.sha256]
            twins.append(record.id)
            is_settled = record.status == "ok" and record.correction
            if len(twins) == 1 and not is_settled and self._journeys.fields(self._journeys.taken(record)):
                self._unseen[record.id] = record.status

    def waiting(self, status: Status) -> list[str]:
        """The readers' items that no person has settled. Of several with the same bytes, the first."""
        return [item_id for item_id, found in self._unseen.items() if found == status]

    def sample(self, size: int) -> list[str]:
        passed = self.waiting("ok")
        return random.sample(passed, min(size, len(passed)))

    def named(self, typed: Sequence[str]) -> list[str]:
        ids = [name if name in self._lines else self._folders.item_id(name) for name in typed]
        if unknown := [item_id for item_id in ids if item_id not in self._lines]:
            raise SetupError(
                f"{self._output.path} has no item {unknown[0]!r}. See the id column of results.csv."
            )
        return list(dict.fromkeys(ids))

    def statuses(self) -> Counter[Status]:
        return Counter(self._statuses.values())

    def open(self, item_id: str) -> Case:
        record = self._record(item_id)
        root, values = declared_values(record, self._journeys)
        file = checked_file(record, self._folders.input, self._containers)
        sha256 = record.sha256 or ""
        twins = [twin for twin in self._ids[sha256] if twin != item_id]
        return Case(record, sha256, root, values, file, twins, self._text(item_id, sha256))

    def sign(self, case: Case, values: dict[str, Any], names: Sequence[str] | None = None) -> Case:
        """Signs the named fields. With no names, all but those of readers that the item no longer reaches."""
        if names is None:
            way, _ = self._journeys.standing(case.record, values)
            reached = self._journeys.fields(way)
            names = [name for name in values if name in reached or values[name] != case.values[name]]
        signed = {name: values[name] for name in names}
        return self._keep(case, self._store.sign(case.sha256, signed, case.differing(signed)))

    def undo(self, cases: Sequence[Case]) -> list[Case]:
        for case in cases:
            if not ((correction := self._corrections.get(case.sha256)) and correction.values):
                raise Mistyped(f"{case.record.id} has no correction to undo.")
        return [self._keep(case, self._store.withdraw(case.sha256)) for case in cases]

    def publish(self, *, if_quick: bool = False) -> None:
        """Rewriting large tables after each item would keep a person waiting."""
        if not self._is_published and (self._is_small or not if_quick):
            publish(self._output, self._store)
            self._is_published = True

    def _keep(self, case: Case, correction: Correction) -> Case:
        self._corrections[case.sha256] = correction
        self._is_published = False
        record = self._record(case.record.id)
        self._statuses |= dict.fromkeys(self._ids[case.sha256], record.status)
        return replace(case, record=record, values=declared_values(record, self._journeys)[1])

    def _record(self, item_id: str) -> Record:
        return self._current(Record.model_validate_json(self._lines[item_id]))

    def _current(self, record: Record) -> Record:
        return self._journeys.reconciled(record, self._corrections.get(record.sha256 or ""))

    def _text(self, item_id: str, sha256: str) -> str | None:
        if text := self._store.text(sha256):
            return text
        kept = self._output.read(text_path(item_id), _LONGEST_TEXT_BYTES)
        return kept.decode(errors="replace") if kept else None
