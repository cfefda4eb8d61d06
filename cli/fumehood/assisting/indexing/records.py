"""Gives each item of the input, as it is now, the last run's record of the same bytes."""

from collections.abc import Iterator
from pathlib import Path

from fumehood_core.fields import FieldType
from fumehood_core.output import OutputFolder
from fumehood_core.records import Problem, Record

_NOT_RUN = Problem(code="not_run", message="No run has seen this yet. `fumehood run` gives it its fields.")
_OF_THE_PATH = ("id", "parent", "name")
_OF_THE_BYTES = ("bytes", "sha256", "kind", "media_type")
_NOT_FOR_THE_INDEX = {
    name: Record.model_fields[name].get_default(call_default_factory=True)
    for name in ("evidence", "transcript", "hidden_text", "doubts", "uncorrected", "source", "usage")
}


def current_records(listed: list[Record], output: Path) -> Iterator[Record]:
    """In order of ID. A renamed or copied file keeps its fields; a changed one has none."""
    by_id: dict[str, Record] = {}
    by_hash: dict[str | None, Record] = {}
    for record in _past_records(output):
        by_id[record.id] = record
        if record.sha256 not in by_hash or (record.result and not by_hash[record.sha256].result):
            by_hash[record.sha256] = record
    first: dict[str, str] = {}
    for item in sorted(listed, key=lambda item: item.id):
        past = by_id.get(item.id)
        if not past or past.sha256 != item.sha256:
            past = by_hash.get(item.sha256) if item.sha256 else None
        original = first.setdefault(item.sha256, item.id) if item.sha256 else item.id
        now = {name: getattr(item, name) for name in (*_OF_THE_PATH, *_OF_THE_BYTES)}
        known = past or Record(id=item.id, status="skipped", error=_NOT_RUN)
        yield known.model_copy(update=now | {"duplicate_of": None if original == item.id else original})


def declared_types(output: Path) -> dict[str, FieldType]:
    """By column, for the fields of the last run's readers."""
    if not output.is_dir():
        return {}
    with OutputFolder(output) as folder:
        summary = folder.summary()
    specialists = summary.specialists.values() if summary else ()
    waiting = [pair for specialist in specialists for pair in specialist.fields.items()]
    for name, spec in waiting:  # it grows by each object's fields
        if spec.type == "object":
            waiting += [(f"{name}.{inner}", each) for inner, each in (spec.fields or {}).items()]
    return {name: spec.type for name, spec in waiting if spec.type != "object"}


def _past_records(output: Path) -> Iterator[Record]:
    if output.is_dir():
        with OutputFolder(output) as folder:
            yield from (record.model_copy(update=_NOT_FOR_THE_INDEX) for record in folder.records())
