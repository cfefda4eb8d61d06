"""The system calls that Python does not wrap."""

import ctypes
import functools
import os
import signal
import struct

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | None) -> int:
    """Calls a function of the C library, and raises OSError as `os` would."""
    widened = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    result: int = getattr(_libc(), function)(*widened)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


def drop_privileges() -> None:
    """After this not even root regains a capability, and no other process reads this one's memory."""
    _prctl(PR_SET_NO_NEW_PRIVS, 1)
    call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
    _prctl(PR_SET_DUMPABLE, 0)


def die_with(parent: int) -> None:
    _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)


def thread_count() -> int:
    """Counts native threads too, and works inside a box, where the folder cannot be listed."""
    return os.stat("/proc/self/task").st_nlink - 2
