"""One item as it is put before a person. They sign these values for these bytes, and nothing else."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fumehood.evaluation.grading import hash_inputs
from fumehood.reviewing.edits import blank
from fumehood_core.corrections import fits, uncorrected
from fumehood_core.errors import SetupError
from fumehood_core.fields import FieldSpec
from fumehood_core.ids import path_of
from fumehood_core.journeys import Journeys
from fumehood_core.records import Record


class Unreviewable(SetupError):
    def __init__(self, record: Record, reason: str) -> None:
        super().__init__(f"{record.id} cannot be reviewed: {reason}")


@dataclass(frozen=True)
class Case:
    record: Record
    sha256: str
    root: FieldSpec
    """The whole result, as one object."""
    values: dict[str, Any]
    file: Path
    """Whose bytes were checked: the item's own file, or the one that it was unpacked from."""
    twins: list[str]
    text: str | None

    def differing(self, values: dict[str, Any]) -> list[str]:
        """The fields in which these are not the model's."""
        answer = uncorrected(self.record).result or {}
        specs = self.root.fields or {}
        return [name for name, value in values.items() if value != _or_blank(answer, name, specs[name])]


def declared_values(record: Record, journeys: Journeys) -> tuple[FieldSpec, dict[str, Any]]:
    """Only declared fields of the declared types, so that a record can hide nothing in what is signed."""
    if not record.specialist:
        raise Unreviewable(record, f"no specialist had it. {record.error.message if record.error else ''}")
    if not (way := journeys.taken(record)):
        raise Unreviewable(record, "the last run's pipeline did not make its record. Run again.")
    if not (fields := journeys.fields(way)):
        raise Unreviewable(record, "it was measured, and only a reader's fields can be corrected.")
    values = {name: _or_blank(record.result or {}, name, spec) for name, spec in fields.items()}
    root = FieldSpec(type="object", fields=fields)
    if not fits(root, values):
        raise Unreviewable(record, "its record is not as fumehood wrote it. Run again.")
    return root, values


def _or_blank(result: dict[str, Any], name: str, spec: FieldSpec) -> Any:
    return blank(spec) if result.get(name) is None else result[name]


def checked_file(record: Record, input_folder: Path, containers: dict[str, str | None]) -> Path:
    """Hashes the file itself: a record could name one file and carry another's hash."""
    hashes = hash_inputs(input_folder, [record.id])
    if not hashes:
        raise Unreviewable(record, f"its file is not in {input_folder}. Run again, or give --input.")
    [(file_id, sha256)] = hashes.items()
    is_member = file_id != record.id
    expected = containers.get(file_id) if is_member else record.sha256
    if sha256 != expected or is_member != bool(record.parent) or not record.sha256:
        raise Unreviewable(record, f"its record is not about {file_id} as that file is now. Run again.")
    return input_folder / path_of(file_id)
