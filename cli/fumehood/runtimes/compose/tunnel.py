"""Gives the host a way into Postgres, which publishes no port."""

import socket
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SOCKET = ".s.PGSQL.5432"


@contextmanager
def admin_tunnel(container: str) -> Iterator[str]:
    """Yields a connection string. Its socket lies in a folder that only this user can enter."""
    command = ["docker", "exec", "--interactive", container, "socat", "-t0", "-", f"UNIX:/tmp/{_SOCKET}"]
    closing = threading.Event()
    carriers: list[subprocess.Popen[bytes]] = []

    def carry(listener: socket.socket) -> None:
        while True:
            with listener.accept()[0] as caller:
                if closing.is_set():
                    return
                ends = caller.fileno()
                carriers.append(subprocess.Popen(command, stdin=ends, stdout=ends, start_new_session=True))

    # Not under TMPDIR, which may be too long for a socket's path.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/{_SOCKET}")
        listener.listen()
        thread = threading.Thread(target=carry, args=[listener], daemon=True)
        thread.start()
        try:
            yield f"host={folder} port=5432 user=postgres dbname=fumehood"
        finally:
            closing.set()
            with socket.socket(socket.AF_UNIX) as waker:
                waker.connect(listener.getsockname())
                thread.join()
            for carrier in carriers:
                carrier.kill()
                carrier.wait()
