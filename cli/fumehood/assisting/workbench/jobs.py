"""One call's throwaway folder, and its box."""

import json
import os
import select
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from fumehood.assisting.session import Host
from fumehood.lab import Lab
from fumehood.logfile import LogFile
from fumehood.runtimes.base import Mount, Services
from fumehood_core.assistant.work_orders import COPIES, ORDER, TEMPORARY, Order
from fumehood_core.errors import SetupError

STARTING_SECONDS = 60
PARTING_SECONDS = 5
ABANDONED_SECONDS = 600
_LOOK_SECONDS = 0.05


class Outcome(NamedTuple):
    untrusted_output: bytes
    exit_code: int | None
    """None if it was stopped for printing too much."""


@contextmanager
def throwaway_folder(lab: Lab) -> Iterator[Path]:
    benches = lab.state_folder("workbench")
    for other in benches.iterdir():  # left by a host that was killed
        with suppress(FileNotFoundError):
            if other.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                _erase(other)
    folder = Path(tempfile.mkdtemp(dir=benches))
    try:
        for name in (COPIES, TEMPORARY):
            (folder / name).mkdir()
        yield folder
    finally:
        _erase(folder)


def start_tool(
    services: Services, folder: Path, order: Order, **streams: Any
) -> AbstractContextManager[subprocess.Popen[bytes]]:
    (folder / ORDER).write_text(json.dumps(order))
    work = Mount("work", folder, writable=True)
    argv = ["python", "-m", "fumehood_workbench", services.path_inside(work)]
    return services.job("workbench", argv, [work], **streams)


def run_tool(host: Host, folder: Path, order: Order, cancelled: threading.Event) -> Outcome:
    """When this returns, each of the tool's processes has been killed."""
    log, most = (
        LogFile(str(host.settings.lab.state_folder("logs") / "workbench.log")),
        order.limits.output_bytes,
    )
    with (
        log.open() as stderr,
        start_tool(host.services, folder, order, stdin=subprocess.DEVNULL, stderr=stderr) as process,
    ):
        assert process.stdout
        pipe, output = process.stdout.fileno(), b""
        try:
            for piece in _pieces(pipe, order.limits.seconds + STARTING_SECONDS, cancelled):
                if len(output := output + piece) > most:
                    return Outcome(output[:most], None)
            return Outcome(output, process.wait(PARTING_SECONDS))
        finally:
            process.kill()
            for _ in _pieces(pipe, PARTING_SECONDS, threading.Event()):
                pass  # the box holds the pipe open until its processes are dead


def _pieces(pipe: int, seconds: float, cancelled: threading.Event) -> Iterator[bytes]:
    deadline, readable = time.monotonic() + seconds, select.poll()
    readable.register(pipe, select.POLLIN)
    while time.monotonic() < deadline and not cancelled.is_set():
        if readable.poll(_LOOK_SECONDS * 1000):
            if not (piece := os.read(pipe, 1 << 16)):
                return
            yield piece
    raise SetupError("The tool's box did not end in time. `fumehood logs workbench` may say why.")


def _erase(folder: Path) -> None:
    """These two programs follow no link, and manage any depth or mode of folder. `rmtree` does not."""
    for _ in range(2):
        if not subprocess.run(["rm", "-rf", folder], stderr=subprocess.DEVNULL).returncode:
            return
        subprocess.run(["chmod", "-R", "u+rwX", folder], stderr=subprocess.DEVNULL)
