"""The records of the last run."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from fumehood.lab_server.replies import CHARACTERS, as_json
from fumehood_core.errors import SetupError
from fumehood_core.output import JSONL, OutputFolder
from fumehood_core.records import Record
from fumehood_core.rows import Cell, cells_of, results_of
from fumehood_core.strings import comparable

_LISTED = {"id", "status", "kind", "result", "summary", "error"}


def find_record(output: Path, item_id: str) -> Record | None:
    if not output.is_dir():
        return None
    with OutputFolder(output) as folder:
        return folder.record(item_id)


def matching_records(output: Path, wanted: Mapping[str, Cell]) -> Iterator[dict[str, Any]]:
    if not (output / JSONL).exists():
        raise SetupError("There are no records yet. Run `fumehood run` first.")
    columns: set[str] = set()
    with OutputFolder(output) as folder:
        for record in folder.records():
            rows = _rows(record)
            columns.update(*rows)
            if any(all(_same(row.get(name), value) for name, value in wanted.items()) for row in rows):
                brief = record.model_dump(mode="json", include=_LISTED, exclude_defaults=True)
                yield brief if len(as_json(brief)) < CHARACTERS else {"id": record.id, "use": "read_record"}
    if columns and (unknown := wanted.keys() - columns):
        raise SetupError(f"No record has {min(unknown)!r}. They have: {', '.join(sorted(columns))[:2000]}.")


def _rows(record: Record) -> list[dict[str, Cell]]:
    """As in results.csv, `status` is the item's own, and any other name is a field's first."""
    own = {"kind": record.kind, "specialist": record.specialist, "parent": record.parent}
    return [own | cells_of(result) | {"status": record.status} for _, result in results_of(record)]


def _same(cell: Cell, wanted: Cell) -> bool:
    if isinstance(cell, int | float) and isinstance(wanted, str):
        try:
            return cell == float(wanted)
        except ValueError:
            pass
    return cell == wanted or comparable(str(cell)) == comparable(str(wanted))
