"""The little of each item that the table shows, sorts and searches."""

from typing import Any

from fumehood.report.changes import ItemChange
from fumehood_core.evaluation import ItemVerdict
from fumehood_core.records import Record
from fumehood_core.rows import cells_of

_LONGEST_TEXT = 400


class Listing:
    def __init__(self) -> None:
        self.rows: list[tuple[Any, ...]] = []
        """In the order of COLUMNS in data.js."""

    def add(self, record: Record, grade: ItemVerdict | None, change: ItemChange | None) -> None:
        cells = cells_of(record.result or {})
        values = " · ".join(f"{name}: {cell}" for name, cell in cells.items() if cell not in (None, ""))
        self.rows.append(
            (
                record.id,
                record.name,
                record.status,
                record.kind,
                record.source,
                record.bytes,
                record.usage.cost_usd,
                values[:_LONGEST_TEXT],
                record.error.message[:_LONGEST_TEXT] if record.error else None,
                grade and ("pass" if grade.passed else "fail"),
                [check.name for check in grade.fields if not check.passed] if grade else [],
                change and change.sort,
            )
        )
