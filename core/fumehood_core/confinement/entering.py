"""Puts the calling process in a box, for good."""

import os
import socket
import sys
from collections.abc import Callable

from fumehood_core.confinement import kernel, landlock
from fumehood_core.confinement.box import USE_COMPOSE, Box, ConfinementError

IN_CONTAINER = "FUMEHOOD_IN_CONTAINER"
"""Set by compose.yaml. A container holds no files but code, so there seccomp alone will do."""


def confine_self(box: Box) -> None:
    """Call this while the process has one thread. A second call, or one in a forked child, only narrows."""
    if box.sockets:
        raise ValueError("only start_confined can grant sockets")
    enter(box, launching=False)


def confine_files(box: Box) -> None:
    """For a program that needs the network: this thread, and what it executes, opens only the box's files."""
    kernel.drop_privileges()
    landlock.restrict(box, landlock_version(), networked=True)


def enter(box: Box, *, launching: bool) -> int | None:
    """Returns the descriptor on which connections are asked for, if the box has sockets."""
    version = landlock_version()
    try:
        from fumehood_core.confinement import seccomp
    except ImportError as error:
        raise ConfinementError(
            f"libseccomp is missing ({error}). Install it (apt install libseccomp2), or use RUNTIME=compose."
        ) from error
    if kernel.thread_count() > 1:
        raise ConfinementError("This process already has threads, which would stay outside the box.")
    try:
        kernel.drop_privileges()
        if version:
            landlock.restrict(box, version)
        scoped = version >= landlock.SCOPES_SIGNALS
        return seccomp.restrict(box, signals_are_scoped=scoped, launching=launching)
    except OSError as error:
        raise ConfinementError(f"The kernel refused to confine a process: {error}. {USE_COMPOSE}") from error


def landlock_version() -> int:
    """Refuses a kernel that cannot build a box."""
    version = landlock.abi() if sys.platform == "linux" else 0
    if not version and not os.environ.get(IN_CONTAINER):
        raise ConfinementError(f"This system has no Landlock, so it cannot confine a process. {USE_COMPOSE}")
    return version


def prove_confinement() -> None:
    """Call this after `confine_self`. Each attempt is harmless, and succeeds outside a box."""
    attempts: dict[str, Callable[[], object]] = {
        "open a network socket": lambda: socket.socket(socket.AF_INET).close(),
        "open a Unix socket": lambda: socket.socket(socket.AF_UNIX).close(),
    }
    if landlock_version():
        attempts["list the root folder"] = lambda: os.listdir("/")
        attempts["look at other processes"] = lambda: os.listdir("/proc")
    for deed, attempt in attempts.items():
        try:
            attempt()
        except PermissionError:
            continue
        raise ConfinementError(f"The box does not hold: a process in it could still {deed}. {USE_COMPOSE}")
