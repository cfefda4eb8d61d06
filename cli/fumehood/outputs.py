"""Opens an output folder for a command, and finds the runs in it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fumehood.locks import locked
from fumehood_core.errors import SetupError
from fumehood_core.output import JSONL, OutputFolder
from fumehood_core.records import RunSummary

PREVIOUS = "previous"


def open_output(path: Path) -> OutputFolder:
    if not path.is_dir():
        raise SetupError(f"There is no output in {path}. Run `fumehood run` first, or name it with --output.")
    return OutputFolder(path)


@contextmanager
def last_run(output: OutputFolder) -> Iterator[RunSummary]:
    """Holds its tables still, for a command that reads or rewrites them."""
    with locked(output.path, lambda: print("Waiting for a run on this output.", file=sys.stderr)):
        summary = output.summary()
        if not summary or (JSONL, False) not in output.entries(""):
            raise SetupError(f"{output.path} holds no tables. Run `fumehood run` first.")
        yield summary


def past_runs(output: OutputFolder) -> list[RunSummary]:
    """Oldest first, the latest included."""
    return [summary for run_id in output.run_ids() if (summary := output.summary(run_id))]


def previous_run(output: OutputFolder) -> str | None:
    latest = output.summary()
    return max((run_id for run_id in output.run_ids() if latest and run_id < latest.run_id), default=None)


def find_run(output: OutputFolder, name: str) -> str:
    """By its ID, by a part of it that no other has, or as `previous`."""
    if name.lower() == PREVIOUS:
        if not (run_id := previous_run(output)):
            raise SetupError(f"{output.path} holds no earlier run to compare with.")
        return run_id
    run_ids = output.run_ids()
    found = [name] if name in run_ids else [run_id for run_id in run_ids if name in run_id]
    if len(found) != 1:
        how_many = "Several runs" if found else "No runs"
        raise SetupError(f"{how_many} in {output.path} match {name!r}. `fumehood runs` lists their IDs.")
    return found[0]
