"""What the user asked of a run, and the folders that it means."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fumehood.cleaning import is_anothers
from fumehood.lab import Lab
from fumehood_core.errors import SetupError
from fumehood_core.ids import id_of


@dataclass(frozen=True)
class Settled:
    """Files last written before this time are whole, but for those named."""

    at: float
    but: frozenset[str]


@dataclass(frozen=True)
class Request:
    input: Path | str | None = None
    output: Path | str | None = None
    pipeline: Path | str | None = None
    extract: str | None = None
    model: str | None = None
    key: str | None = None
    items: Sequence[str] = ()
    limit: int | None = None
    budget: float | None = None
    concurrency: int | None = None
    keep_text: bool = False
    index: bool = False
    dry_run: bool = False
    refresh: bool = False
    distributed: bool = False
    settled: Settled | None = None
    is_a_trial: bool = False
    """Its folders are thrown away, so it does not count as the last run."""

    def __post_init__(self) -> None:
        if self.pipeline and self.extract is not None:
            raise SetupError("--extract stands in for a pipeline. Give it or --pipeline, not both.")
        if self.index and self.dry_run:
            raise SetupError(
                "--index would pay for embeddings, and --dry-run pays for nothing. Leave one out."
            )
        for name, least in (("limit", 0), ("budget", 0), ("concurrency", 1)):
            if (value := getattr(self, name)) is not None and not least <= value < math.inf:
                raise SetupError(f"--{name} is {value}. Give a number of at least {least}.")


@dataclass(frozen=True)
class Folders:
    input: Path
    output: Path

    def id_of(self, path: Path) -> str | None:
        """None for a path outside the input."""
        inside = path.is_relative_to(self.input) and path != self.input
        return id_of(os.fsencode(path.relative_to(self.input))) if inside else None

    def item_id(self, typed: str) -> str:
        """People type an ID, or the file's path as their shell completes it."""
        path = Path(typed)
        is_id = not path.is_absolute() and os.path.lexists(self.input / path)
        if not is_id and (found := self.id_of(path.parent.resolve() / path.name)):
            return found
        return path.as_posix() if _is_utf8(typed) else id_of(os.fsencode(path))


def find_input(lab: Lab, named: Path | str | None) -> Path:
    if named is None and lab.is_implicit:
        raise SetupError("Name a folder to process: fumehood run DIR. Or make a lab: fumehood init DIR.")
    _refuse_empty(named)
    source = Path(named or lab.input).expanduser()
    if source.is_file():
        raise SetupError(
            f"{source} is a file. Name its folder: fumehood run {source.parent} --item {source.name}"
        )
    if not source.is_dir():
        raise SetupError(f"There is no input folder {source}.")
    return source.resolve()


def find_folders(lab: Lab, request: Request) -> Folders:
    _refuse_empty(request.output, *request.items)
    folders = Folders(
        find_input(lab, request.input), Path(request.output or lab.output).expanduser().resolve()
    )
    if folders.input.is_relative_to(folders.output):
        raise SetupError(
            f"The input {folders.input} is within the output {folders.output}, where a run writes and "
            "deletes. Choose another folder with --output."
        )
    if folders.output.exists() and not folders.output.is_dir():
        raise SetupError(f"The output {folders.output} is not a folder. Choose one with --output.")
    if folders.id_of(folders.output) and is_anothers(folders.output):
        raise SetupError(
            f"The output {folders.output} is part of the input and holds other files, which would get "
            "no record. Choose another folder with --output."
        )
    for folder in (folders.input, folders.output):
        if not _is_utf8(str(folder)):
            raise SetupError(f"The name of the folder {folder} is not UTF-8. Rename it.")
    return folders


def _refuse_empty(*names: Path | str | None) -> None:
    if "" in names:
        raise SetupError("A folder or an item is named by an empty text. Is a shell variable unset?")


def _is_utf8(name: str) -> bool:
    return name.encode(errors="ignore").decode() == name
