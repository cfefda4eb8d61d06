"""Hands the agent its plan and reads its events, which are as untrusted as the files that it handles."""

import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from fumehood.runtimes.base import Services
from fumehood_core.errors import SetupError
from fumehood_core.plan import Done, Estimate, Event, Gathered, Notice, Plan, Progress, Stopped

LONGEST_EVENT_BYTES = 64 << 20
PARTING_SECONDS = 8


@dataclass
class Outcome:
    plan: Plan
    output: Path
    services: Services
    done: Done | None = None
    estimate: Estimate | None = None
    gathered: bool = False
    stopped: str | None = None
    interrupted: bool = False
    take_batch: Callable[[bytes], None] | None = None
    """Set for a distributed run."""

    @property
    def has_ended(self) -> bool:
        return bool(self.done or self.estimate or self.gathered or self.stopped or self.interrupted)


def follow(
    agent: subprocess.Popen[bytes], outcome: Outcome, show: Callable[[Progress | Notice], None]
) -> None:
    """A first Ctrl-C asks the agent to save its work and stop. A second does not wait."""
    assert agent.stdin
    deadline = threading.Timer(PARTING_SECONDS, agent.kill)
    try:
        with suppress(BrokenPipeError):  # it has died, and its log says why
            agent.stdin.write(outcome.plan.model_dump_json().encode() + b"\n")
            agent.stdin.flush()
        _read_events(agent, outcome, show)
    except KeyboardInterrupt:
        outcome.interrupted = True
        with suppress(BrokenPipeError):
            agent.stdin.close()
        show(Notice(message="Stopping. Finished work is kept."))
        deadline.start()
        _read_events(agent, outcome, show)
    finally:
        deadline.cancel()


def _read_events(
    agent: subprocess.Popen[bytes], outcome: Outcome, show: Callable[[Progress | Notice], None]
) -> None:
    assert agent.stdout
    events = TypeAdapter[Event](Event)
    while line := agent.stdout.readline(LONGEST_EVENT_BYTES):
        if outcome.take_batch and line.startswith(b'{"event":"batch"'):
            if not outcome.interrupted:
                outcome.take_batch(line)
            continue
        try:
            event = events.validate_json(line)
        except ValidationError as error:
            if outcome.interrupted or not line.endswith(b"\n"):  # cut short by the signal, or by its death
                continue
            raise SetupError(f"The agent sent something that is not an event: {line[:200]!r}") from error
        match event:
            case Done():
                outcome.done = event
            case Estimate():
                outcome.estimate = event
            case Gathered():
                outcome.gathered = True
            case Stopped():
                outcome.stopped = event.message
            case _:
                show(event)
    with suppress(subprocess.TimeoutExpired):
        agent.wait(PARTING_SECONDS)
