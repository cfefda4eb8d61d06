"""The flags that shaped an output's last run, so that an upload is processed as its neighbours were.

They are kept in the lab's state: the agent can write to the output, and must not choose a later pipeline.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fumehood.lab import Lab
from fumehood_core.folders import Folder

if TYPE_CHECKING:
    from fumehood.running.request import Request

_FLAGS = ("pipeline", "extract", "model", "key", "keep_text")
_FOLDER = "last-requests"


def save_flags(lab: Lab, request: "Request", output: Path) -> None:
    flags = {name: value for name in _FLAGS if (value := getattr(request, name))}
    if request.pipeline:
        flags["pipeline"] = os.path.abspath(request.pipeline)
    if flags != last_flags(lab, output):
        with Folder(lab.state_folder(_FOLDER)) as folder:
            folder.write(_name_for(output), json.dumps(flags).encode())


def last_flags(lab: Lab, output: Path) -> dict[str, Any]:
    path = lab.state / _FOLDER / _name_for(output)
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _name_for(output: Path) -> str:
    return f"{hashlib.sha256(os.fsencode(output.resolve())).hexdigest()[:32]}.json"
