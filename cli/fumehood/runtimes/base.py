"""What the commands ask of a runtime."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen
from typing import Any, Literal, Protocol

Zone = Literal["agent", "assistant", "grader", "workbench"]


@dataclass(frozen=True)
class Mount:
    """A file or folder that a job may use. It must exist."""

    name: str
    """Its folder in a container, such as `input`, `output` or `index`."""
    path: Path
    writable: bool = False


@dataclass(frozen=True)
class ServiceState:
    name: str
    state: str
    detail: str = ""


class Services(Protocol):
    """The lab's services, in use. They start when first needed, so a grader's job starts none."""

    @property
    def admin_url(self) -> str:
        """Postgres as its administrator: migrated, and with the virtual keys applied."""

    @property
    def gateway_address(self) -> str:
        """For `fumehood_core.addresses`. The first request may wait while the gateway starts."""

    def path_inside(self, mount: Mount) -> str:
        """Where a job finds this mount."""

    def job(
        self, zone: Zone, argv: Sequence[str], mounts: Sequence[Mount] = (), **streams: Any
    ) -> AbstractContextManager[Popen[bytes]]:
        """Runs a command in the zone's real box, with that zone's environment, and ends it on leaving.

        `python`, as the first word, is the box's interpreter. `streams` are Popen's `stdin`, `stdout`
        and `stderr`; the first two are pipes unless given. Ctrl-C does not reach the job.
        """

    def shell(self, mounts: Sequence[Mount], arguments: Sequence[str]) -> int:
        """Runs a shell in the agent's box, on the user's terminal. Returns its exit code."""

    def psql(self, arguments: Sequence[str]) -> int:
        """Runs psql as the administrator, on the user's terminal. Returns its exit code."""


class Runtime(Protocol):
    def services(self) -> AbstractContextManager[Services]:
        """Uses what is running, starts what else the mode needs, and on leaving stops what it started."""

    def up(self) -> None:
        """Keeps the mode's services running, the gateway on GATEWAY_PORT. Returns when they answer."""

    def down(self) -> None:
        """Stops them. Their data stays."""

    def states(self) -> list[ServiceState]:
        """Empty when nothing runs."""

    def logs(self, names: Sequence[str], *, lines: int, follow: bool) -> None:
        """Prints the last lines of these services' logs, or of all."""

    def erase(self) -> None:
        """Stops everything, and deletes whatever this runtime keeps outside the lab's state folder."""


def wait_in_background(process: Popen[bytes]) -> int:
    """Ctrl-C is for the program that has the terminal."""
    while True:
        with suppress(KeyboardInterrupt):
            return process.wait()
