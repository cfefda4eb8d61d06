"""The folders of a tenant's last run or `index`. run.json names an input too, but the agent writes that."""

import json
from pathlib import Path

from fumehood.lab import Lab
from fumehood.running.request import Folders
from fumehood_core.folders import Folder

_FOLDER = "last-folders"


def save_folders(lab: Lab, folders: Folders) -> None:
    if folders != last_folders(lab):
        paths = [portable(lab, folders.input), portable(lab, folders.output)]
        with Folder(lab.state_folder(_FOLDER)) as folder:
            folder.write(f"{lab.tenant}.json", json.dumps(paths).encode())


def last_folders(lab: Lab) -> Folders | None:
    path = lab.state / _FOLDER / f"{lab.tenant}.json"
    return Folders(*(lab.root / each for each in json.loads(path.read_bytes()))) if path.exists() else None


def portable(lab: Lab, path: Path) -> str:
    """Relative where it can be: a lab that was copied or moved must not lead back to where it was."""
    return str(path.relative_to(lab.root) if path.is_relative_to(lab.root) else path)
