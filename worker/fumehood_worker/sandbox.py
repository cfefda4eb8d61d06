"""This worker's own sandbox. Its agent uploads by a Unix socket, and the gateway calls it by TCP."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from fumehood_core import wiring
from fumehood_core.addresses import socket_path
from fumehood_core.confinement.kernel import die_with
from fumehood_core.errors import SetupError
from fumehood_worker.config import Config

SETTLED_SECONDS = 60


class Sandbox:
    def __init__(self, config: Config, folder: Path, closing: ExitStack) -> None:
        self.door = folder / "sandbox"
        host, _, port = (config.listen or f"{_own_address(config.gateway)}:0").rpartition(":")
        try:
            outer = socket.create_server((host, int(port)), backlog=2048)
        except (OSError, ValueError) as error:
            raise SetupError(f"Cannot listen on {host}:{port}: {error}. Check {wiring.LISTEN}.") from error
        outer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        inner = socket.create_server(str(self.door), family=socket.AF_UNIX, backlog=2048)
        self._listeners = [closing.enter_context(each).fileno() for each in (outer, inner)]
        self.address = f"http://{host}:{outer.getsockname()[1]}"
        token = wiring.worker_sandbox_token(config.secret, self.address)
        listen = ",".join(f"fd:{number}" for number in self._listeners)
        self._environment = config.inherited | {wiring.LISTEN: listen, wiring.SANDBOX_TOKEN: token}
        self.told_to_agent = {
            wiring.UPLOAD_DOOR: f"unix:{self.door}",
            wiring.UPLOAD_TOKEN: wiring.upload_token(token),
            wiring.SANDBOX_PASS: wiring.sandbox_pass(config.secret, self.address),
        }
        self._failed_at = float("-inf")
        self._process = self._start()
        closing.callback(self._stop)

    def keep_running(self) -> None:
        """Uploads would wait for ever at the door of one that keeps failing."""
        if (code := self._process.poll()) is None:
            return
        if code > 0:
            if time.monotonic() - self._failed_at < SETTLED_SECONDS:
                raise SetupError("This worker's sandbox keeps failing, for the reason above.")
            self._failed_at = time.monotonic()
        self._process = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        """It confines itself."""
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "fumehood_mcp"],
            env=self._environment,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=self._listeners,
            start_new_session=True,
            preexec_fn=partial(die_with, os.getpid()),
        )

    def _stop(self) -> None:
        self._process.kill()
        self._process.wait()


def _own_address(gateway: str) -> str:
    """The one by which the gateway is reached, and so the one at which it can call back."""
    if socket_path(gateway):
        return "127.0.0.1"
    with socket.socket(type=socket.SOCK_DGRAM) as unused:  # connecting one sends nothing
        unused.connect((urlsplit(gateway).hostname, 1))
        return str(unused.getsockname()[0])
