"""Starts a program in a box."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from fumehood_core.confinement.box import Box, ConfinementError
from fumehood_core.confinement.entering import landlock_version

_LAUNCHER = "fumehood_core.confinement.launcher"


@contextmanager
def start_confined(
    argv: Sequence[str], box: Box, env: Mapping[str, str], **popen_arguments: Any
) -> Iterator[subprocess.Popen[Any]]:
    """The process is killed when the block ends, and when the calling thread or its process dies."""
    landlock_version()
    from fumehood_core.confinement.switchboard import switchboard  # needs fcntl, which Windows lacks

    box.refuse_overlaps()
    with ExitStack() as stack:
        ours, theirs = map(stack.enter_context, socket.socketpair())
        command = [sys.executable, "-P", "-m", _LAUNCHER, str(os.getpid()), str(theirs.fileno()), *argv]
        inherited = (theirs.fileno(), *popen_arguments.pop("pass_fds", ()))
        process = subprocess.Popen(command, env=env, pass_fds=inherited, **popen_arguments)
        stack.callback(_end, process)
        theirs.close()
        for listener in _hand_over(box, ours):
            stack.enter_context(switchboard(listener, box.sockets))
            stack.callback(process.kill)  # before the switchboard closes
            _require_readable_memory()
        yield process


def _hand_over(box: Box, channel: socket.socket) -> list[int]:
    """The launcher answers with one byte, which carries the listener, and then with any failure."""
    try:
        channel.sendall(json.dumps(vars(box), default=os.path.abspath).encode() + b"\n")
        entered, listeners, _, _ = socket.recv_fds(channel, 1, 1)
        with channel.makefile("rb") as rest:
            failure = os.fsdecode(rest.read())
    except ConnectionError:
        entered, listeners, failure = b"", [], ""
    if failure or not entered:
        for listener in listeners:
            os.close(listener)
        raise ConfinementError(failure or f"{sys.executable} could not run {_LAUNCHER}. Reinstall fumehood.")
    for listener in listeners:
        os.set_inheritable(listener, False)
    return listeners


def _require_readable_memory() -> None:
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    highest_usable = 2 if os.getuid() == 0 else 1
    if scope.exists() and int(scope.read_text()) > highest_usable:
        raise ConfinementError(
            "This system does not let a process read its child's memory, which the box needs in order to "
            "check each connection. Set the sysctl kernel.yama.ptrace_scope to 1, or use RUNTIME=compose."
        )


def _end(process: subprocess.Popen[Any]) -> None:
    process.kill()
    try:
        process.__exit__(None, None, None)
    except BrokenPipeError:  # input that it never read
        process.wait()
