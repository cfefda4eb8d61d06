"""A command's side of the supervisor's control socket."""

import json
import os
import select
import socket
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fumehood.lab import Lab
from fumehood.locks import locked
from fumehood.runtimes.local.service import Spec
from fumehood.runtimes.local.supervisor import CONTROL_SOCKET
from fumehood_core.errors import SetupError

_OTHER_SETTINGS = (
    "Waiting for another command, which uses this lab with other models, provider keys or mode. If that is "
    "`serve`, `chat`, `mcp` or `run --watch`, stop it, and start it again with the same settings."
)


@dataclass(frozen=True)
class Status:
    pid: int
    folder: str
    """Where the Unix sockets are."""
    urls: dict[str, str]
    public_port: int | None
    clients: int
    pids: dict[str, int | None]
    failures: dict[str, str]
    busy: bool = False
    refusal: str | None = None


class SupervisorGone(SetupError):
    def __init__(self) -> None:
        super().__init__("The lab's supervisor ended unexpectedly. `fumehood logs` may say why. Run again.")


class Control:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._replies = connection.makefile("rb")
        self._turn = threading.Lock()
        self.status = self.ask("status")

    def ask(self, verb: str, **arguments: Any) -> Status:
        with self._turn:
            try:
                self._connection.sendall(json.dumps({"verb": verb, **arguments}).encode() + b"\n")
                self.status = Status(**json.loads(self._replies.readline()))
            except (OSError, ValueError) as error:
                self._close()
                raise SupervisorGone from error
            except KeyboardInterrupt:  # a late reply would answer the next question
                self._close()
                raise
            return self.status

    def configure(self, specs: Mapping[str, Spec | None], port: int | None = None) -> None:
        if self.ask("configure", specs=specs, port=port).busy:
            print(_OTHER_SETTINGS, file=sys.stderr)
        while self.status.busy:
            time.sleep(0.2)
            self.ask("configure", specs=specs, port=port)
        if self.status.refusal:
            raise SetupError(f"{self.status.refusal} Set GATEWAY_PORT to a free one.")

    def raise_failure(self) -> None:
        for name, last_words in self.ask("status").failures.items():
            raise SetupError(f"The {name} service could not start:\n{last_words}")

    def leave(self) -> None:
        """The last to leave waits until every process has ended."""
        with suppress(SupervisorGone, ProcessLookupError):
            ended = os.pidfd_open(self.status.pid)
            try:
                if not (self.ask("leave").clients or self.status.public_port):
                    select.select([ended], [], [])
                    with suppress(ChildProcessError):  # another command started it
                        os.waitpid(self.status.pid, 0)
            finally:
                os.close(ended)
        self._close()

    def _close(self) -> None:
        self._replies.close()
        self._connection.close()


def join_if_running(lab: Lab) -> Control | None:
    with suppress(FileNotFoundError, ConnectionError, SupervisorGone), _short_path(lab.state) as path:
        return Control(_connect(path))
    return None


def join(lab: Lab) -> Control:
    if control := join_if_running(lab):
        return control
    with locked(lab.state_folder("logs")):
        return join_if_running(lab) or _start(lab)


def _start(lab: Lab) -> Control:
    """Connects first, so that the supervisor has a client to outlive even if this command is killed now."""
    (lab.state / CONTROL_SOCKET).unlink(missing_ok=True)
    with _short_path(lab.state) as path, socket.create_server(path, family=socket.AF_UNIX) as listener:
        connection = _connect(path)
        log = (lab.state / "logs" / "supervisor.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        os.posix_spawn(
            sys.executable,
            python("-m", "fumehood.runtimes.local.supervisor", str(lab.state)),
            base_environment(),
            file_actions=[
                (os.POSIX_SPAWN_DUP2, listener.fileno(), 0),
                (os.POSIX_SPAWN_OPEN, 1, *log),
                (os.POSIX_SPAWN_DUP2, 1, 2),
            ],
            setsid=True,
        )
    return Control(connection)


def python(*arguments: str) -> list[str]:
    """`-P` keeps the current folder, which may hold anything, off the import path."""
    return [sys.executable, "-P", *arguments]


def base_environment() -> dict[str, str]:
    """What any program needs in order to start."""
    names = ("HOME", "LD_LIBRARY_PATH", "PYTHONPATH")
    inherited = {name: os.environ[name] for name in names if name in os.environ}
    return {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "PYTHONUTF8": "1", **inherited}


def _connect(path: str) -> socket.socket:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        return connection.dup()


@contextmanager
def _short_path(state: Path) -> Iterator[str]:
    """A socket's path must be short, wherever the lab is."""
    descriptor = os.open(state, os.O_PATH)
    try:
        yield f"/proc/self/fd/{descriptor}/{CONTROL_SOCKET}"
    finally:
        os.close(descriptor)
