"""The folders and flags of the last run, so that an upload or an index follows it.

They are kept in the lab's state: the agent can write to the output, and must not choose a later input or
pipeline.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from fumehood.lab import Lab
from fumehood.running.request import Folders, Request
from fumehood_core.folders import Folder

_PATHS_FOLDER = "last-folders"
_FLAGS_FOLDER = "last-requests"
_FLAGS = ("pipeline", "extract", "model", "key", "keep_text")


def save_folders(lab: Lab, folders: Folders) -> None:
    if folders != last_folders(lab):
        paths = [portable(lab, folders.input), portable(lab, folders.output)]
        with Folder(lab.state_folder(_PATHS_FOLDER)) as folder:
            folder.write(f"{lab.tenant}.json", json.dumps(paths).encode())


def last_folders(lab: Lab) -> Folders | None:
    path = lab.state / _PATHS_FOLDER / f"{lab.tenant}.json"
    return Folders(*(lab.root / each for each in json.loads(path.read_bytes()))) if path.exists() else None


def portable(lab: Lab, path: Path) -> str:
    """Relative where it can be: a lab that was copied or moved must not lead back to where it was."""
    return str(path.relative_to(lab.root) if path.is_relative_to(lab.root) else path)


def save_flags(lab: Lab, request: Request, output: Path) -> None:
    flags = {name: value for name in _FLAGS if (value := getattr(request, name))}
    if request.pipeline:
        flags["pipeline"] = os.path.abspath(request.pipeline)
    if flags != last_flags(lab, output):
        with Folder(lab.state_folder(_FLAGS_FOLDER)) as folder:
            folder.write(_name_for(output), json.dumps(flags).encode())


def last_flags(lab: Lab, output: Path) -> dict[str, Any]:
    path = lab.state / _FLAGS_FOLDER / _name_for(output)
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _name_for(output: Path) -> str:
    return f"{hashlib.sha256(os.fsencode(output.resolve())).hexdigest()[:32]}.json"
