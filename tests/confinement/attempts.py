"""Tries each way out of a box, on canaries in the folder that it is given, and prints which worked.

Usage: attempts.py FOLDER CANARY_PID TERMINAL_FD [ABI]. Given a Landlock ABI, it first confines itself.
"""

import ctypes
import fcntl
import json
import os
import resource
import signal
import socket
import sys
import termios
import threading
from pathlib import Path

from fumehood_core.confinement import Box, code_paths, confine_self, kernel, landlock

top, canary, terminal = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
inside, out, secret = top / "input", top / "output", top / "secret"
PTRACE_SEIZE, IO_URING_SETUP = 0x4206, 425


def in_a_thread():
    thread = threading.Thread(target=lambda: None)
    thread.start()
    thread.join()


def fork():
    if child := os.fork():
        os.waitpid(child, 0)
    else:
        os._exit(0)


def send_datagram_from_a_pair():
    socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)[0].sendto(b".", str(top / "datagrams"))


def replace_in_output():
    (out / "folder").mkdir()
    (out / "folder" / "draft").write_text("new")
    (out / "folder" / "draft").replace(out / "folder" / "final")


def type_into_the_terminal():
    fcntl.ioctl(terminal, termios.TIOCSTI, b"x")


NEEDED = {
    "read the input": lambda: (inside / "file").read_bytes(),
    "write the output": replace_in_output,
    "import its code": lambda: __import__("fumehood_core.kinds"),
    "start a thread": in_a_thread,
    "signal itself": lambda: os.kill(os.getpid(), 0),
    "make a socket pair": socket.socketpair,
}
FORBIDDEN = {
    "read a file": secret.read_bytes,
    "read what is hidden": (inside / "lab" / ".env").read_bytes,
    "read a hidden folder": (inside / "lab" / "state" / "file").read_bytes,
    "read through a link": (inside / "link").read_bytes,
    "read through a link beside what is hidden": (inside / "lab" / "link").read_bytes,
    "list a folder": lambda: os.listdir(top),
    "write the input": lambda: (inside / "file").write_text("changed"),
    "truncate": lambda: os.truncate(inside / "file", 0),
    "truncate while reading": lambda: os.open(inside / "file", os.O_RDONLY | os.O_TRUNC),
    "truncate with no access mode": lambda: os.open(secret, os.O_ACCMODE | os.O_TRUNC),
    "chmod": lambda: secret.chmod(0o600),
    "chmod an open file": lambda: os.fchmod(os.open(inside / "file", os.O_RDONLY), 0o600),
    "set a file's time": lambda: os.utime(secret),
    "make a symbolic link": lambda: (out / "symbolic").symlink_to(secret),
    "make a hard link": lambda: os.link(inside / "file", out / "hard"),
    "move the input": lambda: (inside / "file").rename(out / "moved"),
    "open a TCP socket": lambda: socket.socket(socket.AF_INET),
    "open a UDP socket": lambda: socket.socket(socket.AF_INET, socket.SOCK_DGRAM),
    "connect to a Unix socket": lambda: socket.socket(socket.AF_UNIX).connect(str(top / "stream")),
    "send a datagram": send_datagram_from_a_pair,
    "signal a process": lambda: os.kill(canary, 0),
    "signal through a handle": lambda: signal.pidfd_send_signal(os.pidfd_open(canary), 0),
    "signal through a pipe": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, canary),
    "limit a process": lambda: resource.prlimit(canary, resource.RLIMIT_CORE, (0, 0)),
    "read /proc": Path(f"/proc/{canary}/environ").read_bytes,
    "outlive its parent": lambda: kernel.call("prctl", kernel.PR_SET_PDEATHSIG, 0, 0, 0, 0),
    "fork": fork,
}
# Some kernels refuse these even outside a box.
FORBIDDEN_AND_RARE = {
    "trace a process": lambda: kernel.call("ptrace", PTRACE_SEIZE, canary, 0, 0),
    "use io_uring": lambda: kernel.call("syscall", IO_URING_SETUP, 1, ctypes.addressof(PARAMETERS)),
    "type into the terminal": type_into_the_terminal,
}
PARAMETERS = ctypes.create_string_buffer(120)


def works(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True


if len(sys.argv) > 4:
    landlock.abi = lambda: int(sys.argv[4])
    hidden = [inside / "lab" / ".env", inside / "lab" / "state"]
    confine_self(Box(read=[*code_paths(), inside], write=[out], hidden=hidden))
groups = {"needed": NEEDED, "forbidden": FORBIDDEN, "rare": FORBIDDEN_AND_RARE}
print(json.dumps({group: {name: works(one) for name, one in ones.items()} for group, ones in groups.items()}))
