"""A scratch lab on its default settings, driven through the `fumehood` command."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any, Self

import psutil

from bench import files
from bench.figures import Sample
from bench.meter import Command, Failed, Meter
from fumehood.lab import find_lab
from fumehood.runtimes.local.control import join_if_running
from fumehood_core.output import OutputFolder

FUMEHOOD = Path(sys.executable).with_name("fumehood")


class Lab:
    def __init__(self, root: Path, meter: Meter) -> None:
        self.root = root
        self.output = root / "output"
        self._meter = meter
        with socket.create_server(("127.0.0.1", 0)) as unused:
            port = unused.getsockname()[1]
        self.environment = {
            "GATEWAY_PORT": str(port),
            "AGENT_MODEL": "external",
            "EXTERNAL_BASE_URL": meter.model.url,
            "EXTERNAL_MODEL": "stand-in",
            "EXTERNAL_INPUT_PRICE": "0.1",
            "EXTERNAL_OUTPUT_PRICE": "0.4",
        }

    def __enter__(self) -> Self:
        self.root.mkdir()
        self._do("init", self.root)
        return self

    def __exit__(self, *_: object) -> None:
        self._do("down")

    def set_up(self, up: bool) -> None:
        """A lab that is up has served a run, so its services have finished loading."""
        if not up:
            self._do("down")
        elif not self.services():
            self._do("up")
            samples = files.make(self.root / "warming", len(files.MIXED), *files.MIXED)
            self._do("run", samples, "--refresh", "--output", self.root / "warmed")

    def forget(self) -> None:
        self._do("seed", "--yes")
        shutil.rmtree(self.output, ignore_errors=True)

    def run(self, folder: Path, *flags: object) -> Sample:
        count = sum(1 for _ in folder.iterdir())
        sample = self.measure(count, "run", folder, *flags)
        with OutputFolder(self.output) as output:
            summary = output.summary()
        if not summary or summary.statuses != {"ok": count}:
            raise Failed(f"fumehood ended {count} files as {summary and summary.statuses}.")
        return sample

    def measure(self, items: int, *arguments: object) -> Sample:
        command = self.command(*arguments)
        return self._meter.measure(command, items, self.services())

    def results(self) -> dict[str, dict[str, Any]]:
        with OutputFolder(self.output) as output:
            return {record.id: record.result or {} for record in output.records()}

    def command(self, *arguments: object) -> Command:
        job = "grader" if "eval" in arguments else "agent"
        children = job if self.services() else f"{job} and services"
        return Command([FUMEHOOD, *arguments], self.root, self.environment, "host", children)

    def start(self, *arguments: object) -> subprocess.Popen[bytes]:
        """Its output is a pipe."""
        return self._meter.start(self.command(*arguments), piped=True)

    def _do(self, *arguments: object) -> None:
        self._meter.run(self.command(*arguments))

    def services(self) -> list[psutil.Process]:
        if not self.root.joinpath(".fumehood").exists() or not (
            control := join_if_running(find_lab(self.root))
        ):
            return []
        control.leave()
        return [psutil.Process(pid) for pid in control.status.pids.values() if pid]
