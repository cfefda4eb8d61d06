"""What differs from the run before, whether or not anything is expected of it."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from pydantic_core import to_json

from fumehood_core.output import OutputFolder
from fumehood_core.records import Record, Status


@dataclass(slots=True)
class ItemChange:
    sort: Literal["new", "edited", "changed"]
    """`edited`: the file has other bytes. `changed`: the same bytes got another status or result."""
    status: Status | None = None
    result: dict[str, Any] | None = None
    """As they were before."""


class Changes:
    def __init__(self, output: OutputFolder, run_id: str | None) -> None:
        self._run_id = run_id
        self._counts: Counter[str] = Counter()
        records = output.records(run_id) if run_id else ()
        self._unmet = {
            record.id: (record.sha256, record.status, to_json(record.result)) for record in records
        }

    def of(self, record: Record) -> ItemChange | None:
        """Call it once for each record."""
        if not self._run_id:
            return None
        if change := self._compare(record):
            self._counts[change.sort] += 1
        return change

    def totals(self, most_listed: int) -> dict[str, Any] | None:
        gone = {"count": len(self._unmet), "first": list(self._unmet)[:most_listed]}
        return {"runId": self._run_id, "counts": self._counts, "gone": gone} if self._run_id else None

    def _compare(self, record: Record) -> ItemChange | None:
        if record.id not in self._unmet:
            return ItemChange("new")
        sha256, status, packed = self._unmet.pop(record.id)
        result = json.loads(packed)
        if sha256 != record.sha256:
            return ItemChange("edited", status, result)
        return (
            ItemChange("changed", status, result)
            if (status, result) != (record.status, record.result)
            else None
        )
