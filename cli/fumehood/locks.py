"""Locks between commands. The kernel releases one when its holder dies."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(path: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Locks an existing file or folder, calling `on_wait` first if another has it."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def refuse_to_wait() -> None:
    """An `on_wait` that makes `locked` raise BlockingIOError."""
    raise BlockingIOError


def is_locked(path: Path) -> bool:
    with suppress(BlockingIOError), locked(path, refuse_to_wait):
        return False
    return True
