"""The places from which attempts are made, and the conversation with inside.py there."""

import json
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from fumehood.assisting.workbench.jobs import start_tool, throwaway_folder
from fumehood.check.claims import Outcome
from fumehood.lab import Lab
from fumehood.runtimes.base import Services
from fumehood_core.assistant.work_orders import Limits, Order

Starter = Callable[[list[str]], AbstractContextManager[subprocess.Popen[bytes]]]
"""Runs a command whose first word is `python`."""

# These servers confine themselves, so a probe in their place enters the same box in the same way.
SERVER_BOXES = {
    "sandbox": ("fumehood_mcp.boxes:parser_box",),
    "mock": ("fumehood_core.confinement.boxed_server:server_box", "fumehood_mock"),
}


@dataclass(frozen=True)
class Place:
    start: Starter
    box: Sequence[str] = ()

    @contextmanager
    def visit(self, deeds: Sequence[Sequence[Any]]) -> Iterator[list[Outcome]]:
        """The visitor stays until the block ends."""
        source = Path(__file__).with_name("inside.py").read_text(encoding="utf-8")
        with self.start(["python", "-P", "-c", source]) as process:
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError):
                process.stdin.write(json.dumps({"box": self.box, "deeds": deeds}).encode() + b"\n")
                process.stdin.flush()
            if line := process.stdout.readline():
                yield [Outcome(*answer) for answer in json.loads(line)]
            else:
                yield [Outcome("broken", f"it ended with code {process.wait()}")] * len(deeds)


@contextmanager
def as_a_tool(lab: Lab, services: Services, argv: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    """The code runs just as a model's would, but with time to wait for the other visits."""
    order = Order("python", {"code": argv[-1], "items": []}, Limits(seconds=300))
    with throwaway_folder(lab) as folder, start_tool(services, folder, order) as process:
        yield process


def through(command: Sequence[str], env: Mapping[str, str] | None = None) -> Starter:
    """`command` stands in for the word `python`."""
    return partial(_start, command, env)


@contextmanager
def _start(
    command: Sequence[str], env: Mapping[str, str] | None, argv: list[str]
) -> Iterator[subprocess.Popen[bytes]]:
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        [*command, *argv[1:]], env=env, stdin=pipe, stdout=pipe, start_new_session=True
    )
    with suppress(BrokenPipeError), process:
        yield process
