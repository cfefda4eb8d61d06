"""One supervised program, and the listening sockets that outlive it."""

import os
import select
import signal
import socket
import subprocess
import time
from typing import TypedDict

from fumehood.logfile import LogFile
from fumehood.runtimes.local.launch import tethered
from fumehood_core.wiring import LISTEN

SETTLED_SECONDS = 60
STOP_SECONDS = 10
CANNOT_RUN = 2
ROUTE_OUT = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR")


class Spec(TypedDict):
    argv: list[str]
    env: dict[str, str]
    stop_signal: int
    data_folder: str
    """Postgres's, which starts at once and not as root. Empty for the others, which wait for a caller."""
    version: str
    """Anything else whose change calls for a restart."""


class Service:
    def __init__(self, log_path: str, sockets: list[socket.socket]) -> None:
        self._log = LogFile(log_path)
        self.sockets = sockets
        self.spec: Spec | None = None
        self.process: subprocess.Popen[bytes] | None = None
        self.failure: str | None = None
        """Its last words, once it is no use starting it again."""
        self._strikes = 0
        self._started = 0.0

    def will_do_for(self, wanted: Spec | None) -> bool:
        """An MCP client or cron starts a command without the shell's proxy and certificates."""
        if not self.spec:
            return False
        bare = {name: value for name, value in self.spec["env"].items() if name not in ROUTE_OUT}
        return wanted == {**self.spec, "env": bare}

    def start(self) -> None:
        if self.process or self.failure or not self.spec:
            return
        descriptors = [listener.fileno() for listener in self.sockets]
        listen = {LISTEN: ",".join(f"fd:{number}" for number in descriptors)}
        # Only Postgres tidies up when orphaned; nobody would be left to insist with the others.
        death_signal = self.spec["stop_signal"] if self.spec["data_folder"] else signal.SIGKILL
        self._started = time.monotonic()
        with self._log.open() as log:
            self.process = subprocess.Popen(
                tethered(self.spec["argv"], death_signal, self.spec["data_folder"]),
                env=self.spec["env"] | listen,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=descriptors,
            )

    def notice_exit(self) -> bool:
        """Whether it has just ended. Being killed is no fault of its own; failing twice in a row is."""
        if not self.process or (code := self.process.poll()) is None:
            return False
        self.process = None
        if time.monotonic() - self._started > SETTLED_SECONDS:
            self._strikes = 0
        if code not in (-signal.SIGKILL, -signal.SIGTERM):
            self._strikes += 1
        if code == CANNOT_RUN or (code and self._strikes > 1):
            self.failure = self._log.last_words() or f"It ended with status {code}."
        return True

    def forgive(self) -> None:
        if self.failure:
            self.failure, self._strikes = None, 0

    def turn_away(self, listener: socket.socket) -> None:
        """Hangs up on a caller who would otherwise wait for ever."""
        if select.select([listener], [], [], 0)[0]:
            listener.accept()[0].close()

    def stop(self) -> None:
        if self.process and self.spec:
            exited = os.pidfd_open(self.process.pid)
            os.kill(self.process.pid, self.spec["stop_signal"])
            select.select([exited], [], [], STOP_SECONDS)
            os.close(exited)
            self.process.kill()
            self.process.wait()
        self.process = None


def kill_orphans(spared: set[int]) -> None:
    """Ends what a dead service left behind. The supervisor is a subreaper, so those are now its children."""
    while orphans := _children() - spared:
        for pid in orphans:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _children() -> set[int]:
    children = set()
    for name in filter(str.isdecimal, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as stat:
                if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    children.add(int(name))
        except (OSError, IndexError):
            continue  # it has just gone
    return children
