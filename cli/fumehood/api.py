"""`fumehood run`, from Python."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from fumehood.running.agent import run_agent
from fumehood.running.request import Request
from fumehood.settings import load_settings
from fumehood.wording import MOCK_WARNING
from fumehood_core.errors import SetupError
from fumehood_core.output import OutputFolder
from fumehood_core.records import Record

__all__ = ["Record", "SetupError", "run"]


def run(
    input: Path | str | None = None,
    *,
    extract: str | None = None,
    pipeline: Path | str | None = None,
    output: Path | str | None = None,
    model: str | None = None,
    key: str | None = None,
    items: Sequence[str] = (),
    limit: int | None = None,
    budget: float | None = None,
    concurrency: int | None = None,
    keep_text: bool = False,
    refresh: bool = False,
    lab: Path | str | None = None,
) -> list[Record]:
    """Processes a folder and returns the records of its table. The arguments are the command's flags.

    An item that fails is a record whose `status` is `error`. A run that cannot go on raises SetupError.
    """
    request = Request(
        input=input,
        extract=extract,
        pipeline=pipeline,
        output=output,
        model=model,
        key=key,
        items=[items] if isinstance(items, str) else items,
        limit=limit,
        budget=budget,
        concurrency=concurrency,
        keep_text=keep_text,
        refresh=refresh,
    )
    with run_agent(load_settings(lab), request) as outcome:
        if outcome.interrupted:
            raise KeyboardInterrupt
        if outcome.stopped:
            raise SetupError(outcome.stopped)
        if outcome.done and outcome.done.summary.mock:
            warnings.warn(MOCK_WARNING, stacklevel=2)
        with OutputFolder(outcome.output) as folder:
            return list(folder.records())
