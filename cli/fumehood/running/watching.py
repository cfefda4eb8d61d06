"""`fumehood run --watch`: an ordinary run, each time that the input has changed and settled."""

import sys
from collections.abc import Callable
from dataclasses import replace

from fumehood.running.arrivals import Arrivals
from fumehood.running.events import Outcome
from fumehood.running.plan import make_plan
from fumehood.running.request import Request, find_folders
from fumehood.runtimes import open_runtime
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.plan import STILL_ARRIVING, Notice, Progress
from fumehood_core.terminal import inert

Listener = Callable[[Progress | Notice], None]


def watch(settings: Settings, request: Request, run: Callable[[Request, Listener], Outcome]) -> Outcome:
    """Returns the first run that was stopped."""
    if request.dry_run or request.refresh or request.limit is not None or request.items:
        raise SetupError("--watch cannot go with --dry-run, --refresh, --limit or --item. Leave one out.")
    if not settings.mode_includes("kb"):
        raise SetupError("Without the memory, --watch would pay for every file again. Use MODE=kb or full.")
    folders = find_folders(settings.lab, request)
    arrivals = Arrivals(folders.input, make_plan(settings, request, folders).not_input)

    def listen(event: Progress | Notice) -> None:
        for item in event.finished if isinstance(event, Progress) else ():
            if item.error and item.error.code == STILL_ARRIVING:
                arrivals.put_back(item.id)

    with open_runtime(settings).services() as services:
        _ = services.admin_url  # what the runs start then stays between them
        print(inert(f"Watching {folders.input}. Ctrl-C stops."), file=sys.stderr, flush=True)
        moments = arrivals.moments()
        while True:
            outcome = run(replace(request, settled=next(moments)), listen)
            if outcome.stopped or outcome.interrupted or not outcome.done:
                return outcome
            if request.budget is not None:
                request = replace(
                    request, budget=max(request.budget - outcome.done.summary.usage.cost_usd, 0)
                )
