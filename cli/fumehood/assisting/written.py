"""Keeps a file that an assistant or an MCP client made. It goes below output/files/, where no run writes."""

import errno
import os
from pathlib import Path

from fumehood.locks import locked
from fumehood_core.errors import SetupError
from fumehood_core.folders import PARTIAL_PREFIX, Folder
from fumehood_core.terminal import inert

FILES = "files"
_LONGEST_ID = 1024
_REASONS = {
    errno.EISDIR: "a folder has that name",
    errno.EEXIST: "a file stands where one of its folders would",
}


def write_output(output: Path, file_id: str, data: bytes, *, overwrite: bool = False) -> str:
    """Returns the path below `output`. Saving the same bytes again is no overwrite, so a retry is safe."""
    _require_plain(file_id)
    path = f"{FILES}/{file_id}"
    try:
        (output / FILES).mkdir(parents=True, exist_ok=True)
        with Folder(output) as folder, locked(output / FILES):
            if not overwrite and (old := folder.open(path)):
                with old:
                    if old.read(len(data) + 1) != data:
                        raise SetupError(f"{path} exists. Choose another name, or ask to overwrite it.")
            folder.write(path, data)
    except OSError as error:
        reason = _REASONS.get(error.errno or 0, error.strerror)
        raise SetupError(f"Cannot save {path}: {reason}.") from error
    return path


def _require_plain(file_id: str) -> None:
    """The person who approves a name must be able to read where it leads."""
    names = file_id.split("/")
    if (
        len(file_id) > _LONGEST_ID
        or inert(file_id) != file_id
        or "\\" in file_id
        or any(name in ("", os.curdir, os.pardir) or name.startswith(PARTIAL_PREFIX) for name in names)
    ):
        raise SetupError(
            f"{inert(file_id[:80])!r} cannot name a file. Give a path below the folder of saved files, such "
            "as notes/summary.md, with no `..`, backslash or control character."
        )
    if ".git" in map(str.casefold, names):  # git would obey its config as soon as someone entered the folder
        raise SetupError("A saved file cannot be part of a .git folder. Choose another name.")
