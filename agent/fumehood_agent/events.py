"""Tells the host how the run is going, one line of JSON at a time."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from fumehood_core.plan import Event, Finished, Progress
from fumehood_core.records import Record

if TYPE_CHECKING:
    from fumehood_core.errands import Batch, Report

EVERY_SECONDS = 0.1


def send(event: "Event | Batch | Report") -> None:
    line = memoryview(event.model_dump_json().encode() + b"\n")
    with suppress(BrokenPipeError):  # the host is gone, and closed input will stop us
        while line:
            line = line[os.write(1, line) :]


class Ticker:
    def __init__(self, cost_usd: Callable[[], float]) -> None:
        self.listed = 0
        self.listing = True
        self._done = 0
        self._finished: list[Finished] = []
        self._cost_usd = cost_usd
        self._last_sent: Progress | None = None

    def count(self) -> None:
        self._done += 1

    def finish(self, record: Record) -> None:
        self.count()
        if record.source != "memory" or record.status != "ok":
            self._finished.append(
                Finished(id=record.id, status=record.status, source=record.source, error=record.error)
            )

    def report(self) -> None:
        progress = Progress(
            listed=self.listed,
            listing=self.listing,
            done=self._done,
            cost_usd=self._cost_usd(),
            finished=self._finished,
        )
        if progress != self._last_sent:
            send(progress)
        self._finished, self._last_sent = [], progress

    async def keep_reporting(self) -> None:
        while True:
            await asyncio.sleep(EVERY_SECONDS)
            self.report()
