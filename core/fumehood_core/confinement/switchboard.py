"""Makes a confined process's connections for it.

Most kernels cannot limit which Unix sockets a process reaches. So its `connect` is suspended and shown
to its parent, which checks the path, connects a socket of its own, and swaps that in. The process's own
call never runs, so changing the path after the check gains it nothing.
"""

import errno
import fcntl
import os
import select
import socket
import struct
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# From linux/seccomp.h.
_RECEIVE, _ANSWER, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_REQUEST = struct.Struct("QIIiIQ6Q")
_REPLACE = 1
_LONGEST_ADDRESS = 110


@contextmanager
def switchboard(listener: int, sockets: Iterable[Path]) -> Iterator[None]:
    """Answers in a thread until the block ends, then closes `listener`."""
    allowed = {os.fsencode(path) for path in sockets}
    stopped, stop = os.pipe()
    thread = threading.Thread(target=_serve, args=(listener, allowed, stopped), daemon=True)
    thread.start()
    try:
        yield
    finally:
        os.write(stop, b".")
        thread.join()
        for descriptor in (listener, stopped, stop):
            os.close(descriptor)


def _serve(listener: int, allowed: set[bytes], stopped: int) -> None:
    events = select.poll()
    events.register(listener, select.POLLIN)
    events.register(stopped, select.POLLIN)
    while events.poll() == [(listener, select.POLLIN)]:
        with suppress(FileNotFoundError, InterruptedError):  # the caller was interrupted, or is gone
            _answer(listener, allowed)


def _answer(listener: int, allowed: set[bytes]) -> None:
    request = bytearray(_REQUEST.size)
    fcntl.ioctl(listener, _RECEIVE, request)
    request_id, thread, _, _, _, _, descriptor, pointer, length, *_ = _REQUEST.unpack(request)
    failure = 0
    try:
        path = _path_asked_for(thread, pointer, length)
        if path not in allowed:
            raise PermissionError(errno.EACCES, "not a socket of this box")
        flags = _flags_of(thread, descriptor)
        with socket.socket(socket.AF_UNIX) as connection:
            connection.setblocking(False)
            connection.connect(path)
            connection.setblocking(not flags & os.O_NONBLOCK)
            swap = (request_id, _REPLACE, connection.fileno(), descriptor, flags & os.O_CLOEXEC)
            fcntl.ioctl(listener, _ADD_DESCRIPTOR, bytearray(struct.pack("QIIII", *swap)))
    except (OSError, OverflowError) as error:
        failure = getattr(error, "errno", None) or errno.EINVAL
    fcntl.ioctl(listener, _ANSWER, bytearray(struct.pack("QqiI", request_id, 0, -failure, 0)))


def _path_asked_for(thread: int, pointer: int, length: int) -> bytes:
    with open(f"/proc/{thread}/mem", "rb", buffering=0) as memory:
        address = os.pread(memory.fileno(), min(length, _LONGEST_ADDRESS), pointer)
    return address[2:].partition(b"\0")[0]


def _flags_of(thread: int, descriptor: int) -> int:
    described = Path(f"/proc/{thread}/fdinfo/{descriptor}").read_bytes()
    return int(described.partition(b"flags:")[2].split()[0], 8)
