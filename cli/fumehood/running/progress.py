"""Shows a run on standard error: a live bar on a terminal, and plain lines elsewhere."""

import sys
from typing import TYPE_CHECKING

from fumehood_core.terminal import inert

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

    from fumehood_core.plan import Finished, Notice, Progress


class Display:
    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._bar: Bar | None = None

    def show(self, event: "Progress | Notice") -> None:
        if event.event == "notice":
            self._say([inert(event.message)])
            return
        self._say([_line(item) for item in event.finished if item.status != "ok" or not self._on_terminal])
        unfinished = event.listing or event.done < event.listed
        if self._on_terminal and (self._bar or unfinished):
            bar = self._bar = self._bar or _start_bar()
            cost = f"${event.cost_usd:.4f}"
            bar.update(bar.task_ids[0], completed=event.done, total=event.listed, description=cost)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _say(self, lines: list[str]) -> None:
        if lines and self._bar:
            self._bar.console.out("\n".join(lines), highlight=False)  # `out` reads no markup
        elif lines:
            print("\n".join(lines), file=sys.stderr, flush=True)


def _line(item: "Finished") -> str:
    remembered = " (memory)" if item.source == "memory" else ""
    problem = f": {item.error.message}" if item.error else ""
    return inert(f"{item.status:<7} {item.id}{remembered}{problem}")


def _start_bar() -> "Bar":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.description}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )
    bar.add_task("")
    bar.start()
    return bar
