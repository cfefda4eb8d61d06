"""Limits which system calls a process can make.

Two filters apply together: an allowlist that all boxes share, and a short list of what this box gives
up besides. A box inside a box adds only the short one, which keeps a forked child cheap.
"""

import ctypes
import errno
import fcntl
import functools
import os
import signal
import socket
import struct
import termios
from collections.abc import Iterator
from typing import Any

try:
    import pyseccomp
except RuntimeError as error:  # how pyseccomp says that the C library is missing
    raise ImportError(str(error)) from error

from fumehood_core.confinement import kernel, syscalls
from fumehood_core.confinement.box import Box

_REFUSE = pyseccomp.ERRNO(errno.EPERM)
_SET_MODE_FILTER, _NEW_LISTENER = 1, 1 << 3
_CLONE_THREAD, _CLONE_NAMESPACES = 0x00010000, 0x7E020000
_SOCKET_TYPE = 0xF
_INT = 0xFFFFFFFF

# No F_SETOWN, which sends signals, and no F_SETLEASE or F_NOTIFY.
_FCNTLS = "DUPFD DUPFD_CLOEXEC GETFD SETFD GETFL SETFL GETLK SETLK SETLKW GETPIPE_SZ SETPIPE_SZ"
_FCNTL_SEALS = (1033, 1034)
# No TIOCSTI or TIOCLINUX, which type into the user's terminal, and nothing that sets a file's flags.
_IOCTLS = "FIOCLEX FIONCLEX FIONBIO FIONREAD TCGETS TIOCGPGRP TIOCGWINSZ"
_TCGETS2 = 0x802C542A
_TERMINAL_CONTROL = (
    *(termios.TCSETS, termios.TCSETSW, termios.TCSETSF, termios.TIOCSPGRP, termios.TIOCSWINSZ),
    *(0x402C542B, 0x402C542C, 0x402C542D),  # the first three again, as glibc 2.42 spells them
)
_PR_SET_NAME, _PR_GET_NAME, _PR_CAPBSET_READ = 15, 16, 23

Rule = tuple[Any, ...]
"""A system call's name, then conditions on its arguments that must all hold."""


def restrict(box: Box, *, signals_are_scoped: bool, launching: bool) -> int | None:
    """Returns the descriptor on which connections are asked for, if the box has sockets."""
    own = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for rule in _given_up(box, signals_are_scoped, launching):
        own.add_rule(_REFUSE, *rule)
    own.add_rule(pyseccomp.NOTIFY if box.sockets else _REFUSE, "connect")
    listener = _load(own, _NEW_LISTENER if box.sockets else 0)
    _load_allowlist()
    return listener if box.sockets else None


@functools.cache  # a forked child inherits both the filter and this cache
def _load_allowlist() -> None:
    shared = pyseccomp.SyscallFilter(_REFUSE)
    for name in syscalls.ALLOWED:
        shared.add_rule(pyseccomp.ALLOW, name)
    for rule in _allowed_with_arguments():
        shared.add_rule(pyseccomp.ALLOW, *rule)
    for name in syscalls.ABSENT:
        shared.add_rule(pyseccomp.ERRNO(errno.ENOSYS), name)
    for name in syscalls.UNSUPPORTED:
        shared.add_rule(pyseccomp.ERRNO(errno.EOPNOTSUPP), name)
    _load(shared, 0)


def _allowed_with_arguments() -> Iterator[Rule]:
    unix = _equals(0, socket.AF_UNIX)
    # No datagram sockets: they can send to any path without connecting.
    yield "socket", unix, _masked(1, _SOCKET_TYPE, socket.SOCK_STREAM)
    yield "socketpair", unix, _masked(1, _SOCKET_TYPE, socket.SOCK_STREAM)
    yield "socketpair", unix, _masked(1, _SOCKET_TYPE, socket.SOCK_SEQPACKET)
    # Fast Open would let an inherited TCP socket connect anew.
    yield "sendto", _masked(3, socket.MSG_FASTOPEN, 0)
    yield "sendmsg", _masked(2, socket.MSG_FASTOPEN, 0)
    yield "clone", _masked(0, _CLONE_NAMESPACES, 0)
    yield "prlimit64", _equals(0, 0)
    yield "sched_setaffinity", _equals(0, 0)
    yield "setpriority", _equals(0, os.PRIO_PROCESS), _equals(1, 0)
    # A listener of its own would let it answer its own requests to connect.
    yield "seccomp", _masked(1, _NEW_LISTENER, 0)
    yield "prctl", _equals(0, kernel.PR_SET_PDEATHSIG), _equals(1, signal.SIGKILL)
    yield "prctl", _equals(0, kernel.PR_SET_DUMPABLE), _equals(1, 0)
    for option in (kernel.PR_SET_NO_NEW_PRIVS, _PR_SET_NAME, _PR_GET_NAME, _PR_CAPBSET_READ):
        yield "prctl", _equals(0, option)
    for command in (*(getattr(fcntl, f"F_{name}") for name in _FCNTLS.split()), *_FCNTL_SEALS):
        yield "fcntl", _equals(1, command)
    for request in (*(getattr(termios, name) for name in _IOCTLS.split()), _TCGETS2, *_TERMINAL_CONTROL):
        yield "ioctl", _equals(1, request)


def _given_up(box: Box, signals_are_scoped: bool, launching: bool) -> Iterator[Rule]:
    for name, flags in (("open", 1), ("openat", 2)):
        # Before ABI 3, Landlock takes the first for reading. It takes the second for no access at all.
        yield name, _masked(flags, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY | os.O_TRUNC)
        yield name, _masked(flags, os.O_ACCMODE, os.O_ACCMODE)
    if not box.sockets:
        yield ("socket",)
    if not box.may_link:
        yield from ((name,) for name in syscalls.LINKS)
    if not box.may_run_programs:
        yield from (("ioctl", _equals(1, request)) for request in _TERMINAL_CONTROL)
    if not (box.may_run_programs or launching):
        yield from ((name,) for name in syscalls.PROGRAMS)
    if not (box.may_run_programs or box.may_fork):
        yield from ((name,) for name in syscalls.FORKS)
        yield "clone", _masked(0, _CLONE_THREAD, 0)
    if not (signals_are_scoped or box.may_fork):
        yield from ((name, pyseccomp.Arg(0, pyseccomp.NE, os.getpid())) for name in syscalls.SIGNALS_BY_PID)
        yield from ((name,) for name in syscalls.SIGNALS_BY_HANDLE)


def _masked(argument: int, mask: int, value: int) -> Any:
    return pyseccomp.Arg(argument, pyseccomp.MASKED_EQ, mask, value)


def _equals(argument: int, value: int) -> Any:
    """The kernel ignores the upper half of an int argument, so the filter must too."""
    return _masked(argument, _INT, value)


def _load(rules: Any, flags: int) -> int:
    """pyseccomp's own `load` does not give out the listener."""
    reading, writing = os.pipe()
    with open(reading, "rb") as source:
        with open(writing, "wb") as sink:
            rules.export_bpf(sink)
        program = source.read()
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    number = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "seccomp")
    return kernel.call("syscall", number, _SET_MODE_FILTER, flags, header)
