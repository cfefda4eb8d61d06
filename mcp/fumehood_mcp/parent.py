"""Loads the parsers once, and forks a child for each file. It never reads a file or a reply."""

import gc
import os
import resource
import select
import signal
import socket
import sys
import warnings
from contextlib import suppress

from fumehood_core.confinement import confine_self, prove_confinement
from fumehood_core.errors import SetupError
from fumehood_core.parser_version import ocr_installed
from fumehood_mcp import child
from fumehood_mcp.boxes import parent_box
from fumehood_mcp.parsers import ocr, preload


class Parent:
    def __init__(self, server: socket.socket, statm: int) -> None:
        self._server = server
        self._statm = statm
        self._running: dict[int, tuple[int, int]] = {}
        """A pid and a leash, by the descriptor that says when that child has ended."""
        self._leashes: dict[int, int] = {}
        self._events = select.poll()
        self._events.register(server, select.POLLIN)

    def serve(self) -> None:
        try:
            self._server.send(b"!")
            while True:
                ready, _ = self._events.poll()[0]  # one at a time: handling one may close another
                if ready in self._running:
                    self._reap(ready)
                elif ready in self._leashes:
                    self._events.unregister(ready)
                    os.kill(self._leashes.pop(ready), signal.SIGKILL)
                else:
                    self._fork()
        except (EOFError, ConnectionError):
            pass  # the server has gone, and the children die with this process

    def _fork(self) -> None:
        wants_ocr, files, _, _ = socket.recv_fds(self._server, 1, 5)
        if not files:
            raise EOFError
        if wants_ocr[0] and ocr_installed():
            with suppress(Exception):  # the child meets the same failure, and reports it
                ocr.engine()
        leash, *childs_files = files
        loaded_bytes = int(os.pread(self._statm, 100, 0).split()[0]) * resource.getpagesize()
        parent = os.getpid()
        if not (pid := os.fork()):
            child.live(parent, childs_files, loaded_bytes)
        for file in childs_files:
            os.close(file)
        ended = os.pidfd_open(pid)
        self._running[ended] = (pid, leash)
        self._leashes[leash] = pid
        self._events.register(ended, select.POLLIN)
        self._events.register(leash, select.POLLIN)

    def _reap(self, ended: int) -> None:
        pid, leash = self._running.pop(ended)
        exit_code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        self._events.unregister(ended)
        if self._leashes.pop(leash, None):
            self._events.unregister(leash)
            with suppress(ConnectionError):
                os.write(leash, str(exit_code).encode())
        os.close(ended)
        os.close(leash)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when the server does
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(20_000)  # markup with unclosed tags nests deeply
    server = socket.socket(fileno=sys.stdin.fileno())
    statm = os.open("/proc/self/statm", os.O_RDONLY)
    preload()
    try:
        confine_self(parent_box())
        prove_confinement()
    except SetupError:
        sys.exit(2)  # the server meets the same, and says what to do
    gc.freeze()  # or each child's first collection would copy the whole heap
    Parent(server, statm).serve()


if __name__ == "__main__":
    main()
