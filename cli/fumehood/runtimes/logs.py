"""The log files in a lab's state folder."""

import time
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from fumehood.lab import Lab
from fumehood_core.errors import SetupError
from fumehood_core.terminal import inert

NAMES = ("agent", "assistant", "workbench", "gateway", "sandbox", "mock", "kb", "relay", "supervisor")


def print_logs(lab: Lab, names: Sequence[str], *, lines: int, follow: bool) -> None:
    for unknown in set(names).difference(NAMES):
        raise SetupError(f"There is no log {unknown!r}. Choose from: {', '.join(NAMES)}.")
    offsets = dict.fromkeys((lab.state / "logs" / f"{name}.log" for name in names or NAMES), 0)
    most: int | None = lines
    while True:
        for path in filter(Path.exists, offsets):
            with path.open("rb") as log:
                log.seek(offsets[path] if offsets[path] <= path.stat().st_size else 0)
                _print(path.stem, deque(log, maxlen=most))
                offsets[path] = log.tell()
        if not follow:
            return
        most = None
        time.sleep(0.3)


def _print(name: str, lines: Iterable[bytes]) -> None:
    for line in lines:
        click.echo(f"{name:<10} | {inert(line.decode(errors='replace').rstrip().expandtabs())}")
