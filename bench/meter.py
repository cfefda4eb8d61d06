"""Times one command: wall time, CPU and peak memory by process, and model calls."""

import os
import re
import select
import subprocess
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from bench.figures import Sample
from bench.stand_in import StandIn

LOOK_EVERY_SECONDS = 0.2
_ZONES = {
    "fumehood_agent": "agent",
    "fumehood_assistant": "assistant",
    "fumehood_eval": "grader",
    "fumehood_gateway": "gateway",
    "fumehood_mcp": "sandbox",
    "fumehood_mock": "mock",
    "local.supervisor": "supervisor",
    "postgres": "postgres",
}


class Failed(Exception):
    """A tool that fails, or answers wrongly, gets no figure."""


@dataclass(frozen=True)
class Command:
    argv: Sequence[object]
    folder: Path
    environment: Mapping[str, str]
    name: str
    children: str = ""
    """What to call the processes that it starts and waits for. Without this they count as its own."""


@dataclass(frozen=True)
class Meter:
    model: StandIn
    log: Path

    def measure(self, command: Command, items: int, services: Sequence[psutil.Process] = ()) -> Sample:
        """`services` run before and after the command, and work for it."""
        servers = {_name(each, "other"): each for each in services} | {
            "model": psutil.Process(self.model.pid)
        }
        cpu = Counter({name: -tree_seconds(server) for name, server in servers.items()})
        calls, peaks = self.model.calls.value, dict[str, float]()
        started = time.monotonic()
        with self.start(command) as child, open(os.pidfd_open(child.pid)) as ended:
            process = psutil.Process(child.pid)
            while not select.select([ended], [], [], LOOK_EVERY_SECONDS)[0]:
                _note_peaks(peaks, _with_descendants(process, *services), command.name)
            seconds = time.monotonic() - started
            used = process.cpu_times()  # exact, because it has ended and is not yet reaped
        self._require_success(command, child.returncode)
        cpu.update({command.name: used.user + used.system})
        cpu.update({command.children or command.name: used.children_user + used.children_system})
        cpu.update({name: tree_seconds(server) for name, server in servers.items()})
        return Sample(
            items=items,
            seconds=round(seconds, 3),
            cpu_seconds={name: round(spent, 2) for name, spent in cpu.most_common()},
            peak_mb=peaks,
            model_calls=self.model.calls.value - calls,
        )

    def run(self, command: Command) -> None:
        with self.start(command) as child:
            self._require_success(command, child.wait())

    def start(self, command: Command, *, piped: bool = False) -> subprocess.Popen[bytes]:
        # None of the user's settings or keys, so that no call can reach a paid model.
        inherited = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR") if name in os.environ}
        with self.log.open("wb") as log:
            return subprocess.Popen(
                list(map(str, command.argv)),
                cwd=command.folder,
                env={**inherited, "LANG": "C.UTF-8", **command.environment},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE if piped else log,
                stderr=log,
            )

    def _require_success(self, command: Command, status: int) -> None:
        if status:
            last_words = self.log.read_text(errors="replace")[-2000:]
            raise Failed(f"{' '.join(map(str, command.argv))} ended with status {status}:\n{last_words}")


def _name(process: psutil.Process, otherwise: str) -> str:
    words = " ".join(process.cmdline())
    return next((name for mark, name in _ZONES.items() if mark in words), otherwise)


def _with_descendants(*tops: psutil.Process) -> list[psutil.Process]:
    """psutil's own way reads every process on the machine, which would take CPU from the tools."""
    found = list(tops)
    for process in found:
        with suppress(psutil.Error, OSError):
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
            found += map(psutil.Process, map(int, children.split()))
    return found


def tree_seconds(top: psutil.Process) -> float:
    """A child's time moves to its parent when it ends, so the sum over a tree loses nothing."""
    seconds = 0.0
    for process in _with_descendants(top):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def _note_peaks(peaks: dict[str, float], processes: Sequence[psutil.Process], otherwise: str) -> None:
    for process in processes:
        with suppress(psutil.Error, OSError):
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                name = _name(process, otherwise)
                peaks[name] = max(peaks.get(name, 0), round(int(found[1]) * 1024 / 1e6))
