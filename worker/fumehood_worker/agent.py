"""One run's agent, in its box. It stays between batches, so that it imports once."""

import asyncio
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from fumehood_core.confinement import Box, start_confined
from fumehood_core.errands import Report
from fumehood_core.plan import Plan, Stopped

AGENT = (sys.executable, "-P", "-m", "fumehood_agent")
LONGEST_REPORT_BYTES = 512 << 20


class AgentGone(Exception):
    def __init__(self, reason: str | None) -> None:
        super().__init__(reason or "Its agent was killed, or sent what no agent of ours would.")
        self.reason = reason
        """What it said, if it stopped by itself."""


class Agent:
    def __init__(self, plan: Plan, box: Box, environment: Mapping[str, str]) -> None:
        self._loop = asyncio.get_running_loop()
        self._awaited: dict[int, asyncio.Future[bytes]] = {}
        self.gone: AgentGone | None = None
        with ExitStack() as closing:
            scratch = closing.enter_context(tempfile.TemporaryDirectory())
            self._process = closing.enter_context(
                start_confined(
                    AGENT,
                    replace(box, write=[Path(scratch)]),
                    {**environment, "TMPDIR": scratch},
                    cwd="/",
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    start_new_session=True,
                )
            )
            self._closing = closing.pop_all()
        self._write(plan.model_dump_json())
        threading.Thread(target=self._read, daemon=True).start()

    async def work(self, number: int, batch: str) -> bytes:
        """Returns the report."""
        if number not in self._awaited:
            self._awaited[number] = self._loop.create_future()
            self._loop.run_in_executor(None, self._write, batch)
        report = await asyncio.shield(self._awaited[number])
        if self.gone and not report:
            raise self.gone
        return report

    def close(self) -> None:
        self._closing.close()

    def _write(self, line: str) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # it has ended, and the reader will say so
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()

    def _read(self) -> None:
        assert self._process.stdout
        events = TypeAdapter[Report | Stopped](Report | Stopped)
        stopped = None
        with suppress(ValueError):
            while line := self._process.stdout.readline(LONGEST_REPORT_BYTES):
                if isinstance(event := events.validate_json(line), Stopped):
                    stopped = event.message
                    break
                self._loop.call_soon_threadsafe(self._hand_over, event.number, line.rstrip())
        with suppress(RuntimeError):  # the worker itself has ended
            self._loop.call_soon_threadsafe(self._end, stopped)

    def _hand_over(self, number: int, report: bytes) -> None:
        if awaited := self._awaited.pop(number, None):
            awaited.set_result(report)

    def _end(self, stopped: str | None) -> None:
        self.gone = AgentGone(stopped)
        for number in list(self._awaited):
            self._hand_over(number, b"")
