"""Starts the grader in its box, with the hashes of an input that it may not see."""

import hashlib
import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fumehood.runtimes import open_runtime
from fumehood.runtimes.base import Mount
from fumehood.settings import Settings
from fumehood_core.content import read_pieces
from fumehood_core.errors import SetupError
from fumehood_core.evaluation import GradingJob
from fumehood_core.folders import Folder
from fumehood_core.ids import path_of


def run_grader(settings: Settings, job: GradingJob, output: Path) -> bytes:
    """The verdict, as JSON."""
    mount = Mount("output", output.resolve())
    with open_runtime(settings).services() as services:
        argv = ["python", "-m", "fumehood_eval", services.path_inside(mount)]
        with services.job("grader", argv, [mount], stderr=subprocess.PIPE) as grader:
            verdict, complaint = grader.communicate(job.model_dump_json().encode())
    if grader.returncode:
        reason = complaint.decode(errors="replace").strip()[-2000:]
        raise SetupError(reason or f"The grader ended with code {grader.returncode}.")
    return verdict


def hash_inputs(folder: Path, item_ids: Iterable[str]) -> dict[str, str]:
    """Hashes each item's file; for a member, the file that holds it."""
    if not folder.is_dir():
        raise SetupError(
            f"The run's input, {folder}, is not here, so its records cannot be checked against their files. "
            "Name the folder with --input."
        )
    hashes: dict[str, str] = {}
    with Folder(folder) as files:
        for item_id in sorted(item_ids):
            while item_id and item_id not in hashes:
                with suppress(OSError, ValueError):
                    hashes[item_id] = _sha256(*files.open_file(path_of(item_id)))
                    break
                parent, _, name = item_id.rpartition("/")
                item_id = parent if name.isdecimal() else ""
    return hashes


def _sha256(descriptor: int, size: int) -> str:
    digest = hashlib.sha256()
    try:
        for piece in read_pieces(descriptor, 0, size):
            digest.update(piece)
    finally:
        os.close(descriptor)
    return digest.hexdigest()
