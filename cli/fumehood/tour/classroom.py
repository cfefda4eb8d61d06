"""The scratch lab of a tour, and the way that a lesson speaks and acts in it."""

import os
import shlex
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from fumehood.lab import find_lab
from fumehood.runtimes import open_runtime
from fumehood.runtimes.compose.project import docker_environment
from fumehood.runtimes.local.control import base_environment, python
from fumehood.settings import Settings
from fumehood_core.output import OutputFolder
from fumehood_core.records import Record, RunSummary

# No other setting of the user's comes along, so a tour cannot reach their memory or a paid model.
_CARRIED_OVER = ("BASE_IMAGE", "BUILD_NETWORK")


class Surprise(click.ClickException):
    """The lab did not do what the lesson says."""


class Classroom:
    def __init__(self, root: Path, *, pausing: bool) -> None:
        self.root, self._pausing = root, pausing
        self.environment = base_environment() | docker_environment()

    def say(self, text: str) -> None:
        click.echo(f"\n{textwrap.fill(text, 88)}")

    def pause(self) -> None:
        if self._pausing:
            click.prompt("\nPress Enter to go on", default="", show_default=False, prompt_suffix=" ")

    def fumehood(self, *arguments: str, exits: int = 0, shown: bool = True) -> str:
        """Returns what the command printed."""
        typed = shlex.join(["fumehood", *arguments])
        if shown:
            click.secho(f"\n$ {typed}", bold=True)
        printed = ""
        with subprocess.Popen(
            python("-m", "fumehood", *arguments),
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            try:
                for line in process.stdout or ():
                    printed += line
                    if shown:
                        click.echo(f"  {line}", nl=False)
            except BaseException:  # the lab cannot be erased while a command uses it
                process.kill()
                process.wait()
                raise
        if process.returncode != exits:
            raise Surprise(
                f"`{typed}` exited with {process.returncode}, not {exits}.\n{'' if shown else printed}"
            )
        return printed

    def confirm(self, holds: object, lesson: str) -> None:
        if not holds:
            raise Surprise(f"This should be so, and is not: {lesson}")
        self.say(lesson)

    def records(self) -> dict[str, Record]:
        with OutputFolder(self.root / "output") as output:
            return {record.id: record for record in output.records()}

    def summary(self) -> RunSummary:
        with OutputFolder(self.root / "output") as output:
            if summary := output.summary():
                return summary
        raise Surprise("The run left no run.json.")


@contextmanager
def classroom(own: Settings, *, pausing: bool) -> Iterator[Classroom]:
    with tempfile.TemporaryDirectory(prefix="fumehood-tour-") as folder:
        room = Classroom(Path(os.path.realpath(folder)), pausing=pausing)
        room.fumehood("init", ".", shown=False)
        settings = Settings(find_lab(room.root), room.environment)
        carried = {name: value for name in _CARRIED_OVER if (value := own.get(name))}
        settings.save({"RUNTIME": own.runtime, "MODE": "kb", "MOCK_OBEY": "1", **carried})
        runtime = open_runtime(settings)
        try:
            with runtime.services() as services:
                _ = services.gateway_address  # keeps the services running between the commands
                yield room
        finally:
            runtime.erase()
