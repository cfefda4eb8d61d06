"""The real sandbox, but for a small store and a table parser that misbehaves as its file says."""

import contextlib
import os
import signal
import socket
import sys
import time

from fumehood_core.sandbox_messages import MIB

STORE_BYTES = 8 * MIB
EXPIRY_SECONDS = 2


def descriptors():
    for number in range(3, 64):
        with contextlib.suppress(OSError):
            os.fstat(number)
            yield number


def misbehave(source):
    from fumehood_mcp.task import Refusal

    deed, _, argument = source.whole().decode().partition(" ")
    if deed == "say":
        os.write(min(descriptors()), argument.encode())
        os._exit(0)
    deeds = {
        "crash": lambda: os.kill(os.getpid(), signal.SIGSEGV),
        "hang": lambda: time.sleep(600),
        "stall": lambda: [(source.renew_deadline(), time.sleep(0.05)) for _ in range(9999)],
        "hog": lambda: bytearray(4 << 30),
        "flood": lambda: os.write(min(descriptors()), b"x" * 2 * MIB),
        "read": lambda: open(argument).close(),
        "socket": lambda: socket.socket().close(),
        "fork": lambda: os.fork() or os._exit(0),
        "signal": lambda: os.kill(os.getppid(), 0),
        "rewrite": lambda: os.pwrite(source.file.fileno(), b"x", 0),
        "look": lambda: (len(list(descriptors())), [name for name in os.environ if "TOKEN" in name]),
    }
    try:
        outcome = f"did it: {deeds[deed]()}"
    except PermissionError:
        outcome = "refused"
    raise Refusal("damaged", outcome)


if __name__ == "__main__" and sys.argv[1:] == ["parent"]:
    from fumehood_mcp import parent
    from fumehood_mcp.parsers import tables

    tables.measure = misbehave
    parent.main()
elif __name__ == "__main__":
    from fumehood_mcp import __main__, children, store

    children.PARENT = (sys.executable, "-P", __file__, "parent")
    store.Store.__init__.__defaults__ = (STORE_BYTES, EXPIRY_SECONDS)
    __main__.main()
