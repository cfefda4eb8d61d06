"""The tables of the last run, held still for a command that reads or rewrites them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fumehood.locks import locked
from fumehood_core.errors import SetupError
from fumehood_core.output import JSONL, OutputFolder
from fumehood_core.records import RunSummary


@contextmanager
def last_run(output: OutputFolder) -> Iterator[RunSummary]:
    with locked(output.path, lambda: print("Waiting for a run on this output.", file=sys.stderr)):
        summary = output.summary()
        if not summary or (JSONL, False) not in output.entries(""):
            raise SetupError(f"{output.path} holds no tables. Run `fumehood run` first.")
        yield summary
