"""Runs the agent in its box, from the lock on the output to its last event."""

import functools
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fumehood.locks import locked
from fumehood.logfile import LogFile
from fumehood.running.last_request import save_flags, save_folders
from fumehood.running.request import Folders, Request, find_folders
from fumehood.runtimes import open_runtime
from fumehood.runtimes.base import Mount, Services
from fumehood.settings import Settings
from fumehood_core.errors import SetupError

if TYPE_CHECKING:
    from fumehood.running.events import Outcome
    from fumehood_core.plan import Notice, Plan, Progress

AGENT = ["python", "-m", "fumehood_agent"]


@contextmanager
def run_agent(
    settings: Settings,
    request: Request,
    show: Callable[["Progress | Notice"], None] = lambda event: None,
    beside: Callable[[Folders, "Plan"], AbstractContextManager[list[Mount]]] | None = None,
) -> Iterator["Outcome"]:
    """Yields once the agent has ended. Until the block ends, the services run and the output is locked.

    `beside` gives the agent further folders.
    """
    if not settings.mode_includes("agent"):
        raise SetupError(
            "MODE=gateway runs only the gateway and the mock, so there is no sandbox to process files in. "
            "Use MODE=agent, kb or full."
        )
    folders = find_folders(settings.lab, request)

    @functools.cache
    def plan() -> "Plan":
        from fumehood.running.plan import make_plan

        return make_plan(settings, request, folders)

    # A first run checks its configuration before it makes anything. Later, the agent starts meanwhile.
    if not (folders.output / "run.json").exists():
        plan()
    with ExitStack() as held:
        output = held.enter_context(_own_output(folders, request.dry_run))
        services = held.enter_context(open_runtime(settings).services())
        mounts = [Mount("input", folders.input), Mount("output", output, writable=True)]
        if beside:
            mounts += held.enter_context(beside(folders, plan()))
        with agent_job(settings, services, mounts, plan, folders.output) as (agent, outcome):
            from fumehood.running.events import follow

            if outcome.plan.role == "coordinator":
                from fumehood.distributing.dispatch import dispatching

                with dispatching(settings, outcome, agent, show) as outcome.take_batch:
                    follow(agent, outcome, show)
            else:
                follow(agent, outcome, show)
        if outcome.done:
            save_flags(settings.lab, request, folders.output)
        if outcome.done and not request.is_a_trial:
            save_folders(settings.lab, folders)
        yield outcome


@contextmanager
def agent_job(
    settings: Settings, services: Services, mounts: Sequence[Mount], plan: Callable[[], "Plan"], output: Path
) -> Iterator[tuple[subprocess.Popen[bytes], "Outcome"]]:
    """Each mount is named after the folder of the plan that it is."""
    log = LogFile(str(settings.lab.state_folder("logs") / "agent.log"))
    with log.open() as stderr, services.job("agent", AGENT, mounts, stderr=stderr) as agent:
        from fumehood.running.events import Outcome

        inside = {mount.name: services.path_inside(mount) for mount in mounts}
        outcome = Outcome(plan().model_copy(update=inside), output, services)
        yield agent, outcome
        if not outcome.has_ended:
            outcome.stopped = _crash_report(agent, log)


@contextmanager
def _own_output(folders: Folders, dry_run: bool) -> Iterator[Path]:
    if dry_run and not folders.output.exists():
        with tempfile.TemporaryDirectory() as stand_in:
            yield Path(stand_in)
        return
    folders.output.mkdir(parents=True, exist_ok=True)
    with locked(folders.output, lambda: print("Waiting for another run on this output.", file=sys.stderr)):
        yield folders.output


def _crash_report(agent: subprocess.Popen[bytes], log: LogFile) -> str:
    return (
        f"The agent ended early, with status {agent.returncode}. Finished work is kept: run again to go on.\n"
        f"{log.last_words()}"
    ).strip()
