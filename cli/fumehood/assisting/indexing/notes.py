"""What the host knows of a tenant's index. No zone can write it, so it alone says which folder is read."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from fumehood.lab import Lab
from fumehood.running.request import Folders
from fumehood.running.versions import versions
from fumehood.settings import Settings
from fumehood_core.assistant.searching import INDEX_STATE, NO_INDEX
from fumehood_core.errors import SetupError
from fumehood_core.folders import Folder
from fumehood_core.output import JSONL
from fumehood_core.shapes import Closed

_NOTE = "note.json"


class Note(Closed):
    """How things stood when the last update began."""

    input: str
    output: str
    pipeline: str | None
    """One that was named to `index`. It holds for as long as the input is the same."""
    not_input: list[str]
    input_stamp: str
    output_stamp: str
    recipe: str
    embedding: str
    """The model's identity."""
    finished: bool = False
    index_stamp: str = ""
    """Of the index's files, as that update left them."""
    contents: str = ""
    """A digest of the items and their rows."""
    passages: int = 0

    def folders(self, lab: Lab) -> Folders:
        return Folders(lab.root / self.input, lab.root / self.output)


def notes_folder(lab: Lab) -> Path:
    """Its lock makes indexers take turns."""
    return lab.state_folder("indexing", lab.tenant)


def read_note(settings: Settings) -> Note | None:
    with suppress(FileNotFoundError, ValidationError):
        if has_index(settings):
            return Note.model_validate_json((notes_folder(settings.lab) / _NOTE).read_bytes())
    return None


def save_note(lab: Lab, note: Note) -> None:
    with Folder(notes_folder(lab)) as folder:
        folder.write(_NOTE, note.model_dump_json().encode())


def index_folder(lab: Lab) -> Path:
    return lab.state / "index" / lab.tenant


def has_index(settings: Settings) -> bool:
    return (index_folder(settings.lab) / INDEX_STATE).exists()


def require_index(settings: Settings) -> None:
    if not has_index(settings):
        raise SetupError(NO_INDEX)


def indexed_input(settings: Settings) -> Path | None:
    return note.folders(settings.lab).input if (note := read_note(settings)) else None


def stamp_of(source: Path, not_input: Collection[str] = ()) -> str:
    digest = hashlib.sha256()
    with Folder(source) as folder:
        for version in versions(folder, set(not_input)):
            digest.update(repr(version).encode())
    return digest.hexdigest()


def stamp_of_output(output: Path) -> str:
    """A run and a review both write the table anew."""
    with suppress(FileNotFoundError):
        status = (output / JSONL).lstat()
        return f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"
    return ""
