"""Limits which files a process can open. The numbers are those of linux/landlock.h."""

import os
import stat
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

from fumehood_core.confinement import kernel
from fumehood_core.confinement.box import Box

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446

_WRITE_FILE, _READ_FILE, _LIST = 1 << 1, 1 << 2, 1 << 3
_REMOVE = 1 << 4 | 1 << 5
_MAKE_FOLDER_OR_FILE = 1 << 7 | 1 << 8
_MAKE_SPECIAL = 1 << 6 | 1 << 9 | 1 << 10 | 1 << 11 | 1 << 12  # devices, sockets, pipes, symbolic links
_MOVE, _TRUNCATE = 1 << 13, 1 << 14

_READ = _READ_FILE | _LIST
_WRITE = _READ | _WRITE_FILE | _REMOVE | _MAKE_FOLDER_OR_FILE | _MOVE | _TRUNCATE
_FOR_FILES = _READ_FILE | _WRITE_FILE | _TRUNCATE

SCOPES_SIGNALS = 6
"""From this ABI on (Linux 6.12), a process can signal only its own box and the boxes inside it."""

_PROGRAMS = ("/bin", "/sbin", "/usr", "/etc/group", "/etc/inputrc", "/etc/passwd", "/etc/terminfo")


def abi() -> int:
    """The kernel's version of Landlock, or 0."""
    try:
        return kernel.call("syscall", _CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def restrict(box: Box, version: int, *, networked: bool = False) -> None:
    handled = (_WRITE | _MAKE_SPECIAL) & ~(0 if version >= 2 else _MOVE) & ~(0 if version >= 3 else _TRUNCATE)
    tcp_bind_and_connect = 0b11 if version >= 4 and not networked else 0
    abstract_sockets_and_signals = 0b11 if version >= SCOPES_SIGNALS else 0
    attributes = struct.pack("QQQ", handled, tcp_bind_and_connect, abstract_sockets_and_signals)
    ruleset = kernel.call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    try:
        for path, rights in _rules(box):
            _allow(ruleset, path, rights & handled)
        kernel.call("syscall", _RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _rules(box: Box) -> Iterator[tuple[str, int]]:
    hidden = [os.path.realpath(path) for path in box.hidden]
    readable = [os.fspath(path) for path in (*box.read, *(_PROGRAMS if box.may_run_programs else ()))]
    for path in readable:
        yield from _all_but(os.path.realpath(path), hidden) if hidden else [(path, _READ)]
    # Python finds a package by listing the folder that holds it.
    for folder in {os.path.dirname(path) for path in readable}.intersection(map(os.path.realpath, sys.path)):
        yield folder, _LIST
    for writable in (*map(str, box.write), os.devnull):
        yield writable, _WRITE
    if box.may_run_programs:
        yield "/dev/tty", _WRITE


def _all_but(path: str, hidden: list[str]) -> Iterator[tuple[str, int]]:
    """Landlock has no rule that denies, so this allows each sibling on the way down to what is hidden."""
    if path in hidden:
        return
    if not any(secret.startswith(path.rstrip("/") + "/") for secret in hidden):
        yield path, _READ
        return
    yield path, _LIST
    if Path(path).is_dir():
        with os.scandir(path) as entries:
            for entry in entries:
                if not entry.is_symlink():
                    yield from _all_but(entry.path, hidden)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        place = os.open(path, os.O_PATH | os.O_CLOEXEC)
    except (FileNotFoundError, PermissionError):
        return  # nothing to grant: the process could not open it either
    try:
        if not stat.S_ISDIR(os.fstat(place).st_mode):
            rights &= _FOR_FILES
        if rights:
            kernel.call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, place), 0)
    finally:
        os.close(place)
