"""The host's side of a distributed run: queues its agent's batches, and hands back the workers' reports."""

import asyncio
import shlex
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from subprocess import Popen
from typing import IO, Any, LiteralString

from procrastinate.jobs import Status
from pydantic import ValidationError

from fumehood.distributing.access import prepare_queue
from fumehood.running.events import Outcome
from fumehood.settings import Settings
from fumehood_core.errands import Batch, Report
from fumehood_core.errors import SetupError
from fumehood_core.parser_version import parsers_installed
from fumehood_core.plan import Notice, Plan
from fumehood_kb import queue

POLL_SECONDS = 0.1
PATIENCE_SECONDS = 60
MOST_LOSSES = 5
"""Of one batch. Past that, it is probably the batch that ends its workers."""


@contextmanager
def dispatching(
    settings: Settings, outcome: Outcome, agent: Popen[bytes], show: Callable[[Notice], None]
) -> Iterator[Callable[[bytes], None]]:
    """Yields the function that takes a batch."""
    assert agent.stdin
    prepare_queue(settings, admin_url := outcome.services.admin_url)
    dispatcher, over = Dispatcher(admin_url, outcome.plan, agent.stdin, show), threading.Event()
    thread = threading.Thread(target=asyncio.run, args=[dispatcher.run(over)], daemon=True)
    thread.start()
    try:
        yield dispatcher.take
    finally:
        over.set()
        thread.join(5)  # what it cannot clear away, the next run does


class Dispatcher:
    def __init__(self, url: str, plan: Plan, to_agent: IO[bytes], show: Callable[[Notice], None]) -> None:
        self._plan, self._to_agent, self._show = plan, to_agent, show
        self._app = queue.open_app(url, plan.run_id)
        self._queue = queue.queue_of(plan.input_label)
        self._arrived: deque[Batch] = deque()
        self._unreported: dict[int, str] = {}
        self._losses: Counter[int] = Counter()
        self._said_waiting = False

    def take(self, untrusted_line: bytes) -> None:
        try:
            self._arrived.append(Batch.model_validate_json(untrusted_line))
        except ValidationError as error:
            raise SetupError(f"The agent sent a malformed batch: {untrusted_line[:200]!r}") from error

    async def run(self, over: threading.Event) -> None:
        try:
            async with self._app.open_async():
                await self._sweep()
                await self._keep_going(over)
                await self._query("delete from queue.runs where id = %(run)s returning id")
                await self._sweep()
        except Exception as error:
            cause = str(error.__cause__ or error).partition("\n")[0]
            while not over.wait(POLL_SECONDS):
                self._admit()
                self._stop(f"The queue failed ({cause}). See `fumehood logs kb`.")

    async def _keep_going(self, over: threading.Event) -> None:
        heard_at = checked_at = time.monotonic()
        await self._announce()
        while not over.is_set():
            try:
                if time.monotonic() - checked_at > queue.HEARTBEAT_SECONDS:
                    await self._mend()
                    checked_at = time.monotonic()
                await self._defer(self._admit())
                await self._collect()
                heard_at = time.monotonic()
            except queue.UNREACHABLE:
                if time.monotonic() - heard_at > PATIENCE_SECONDS:
                    raise
            await asyncio.sleep(POLL_SECONDS)

    def _admit(self) -> list[int]:
        batches = [self._arrived.popleft() for _ in range(len(self._arrived))]
        self._unreported |= {batch.number: batch.model_dump_json() for batch in batches}
        return [batch.number for batch in batches]

    async def _defer(self, numbers: list[int], priority: int = 0) -> None:
        jobs: list[Any] = [
            {"run": self._plan.run_id, "number": number, "batch": self._unreported[number]}
            for number in numbers
        ]
        if jobs:
            task = self._app.configure_task(queue.TASK, queue=self._queue, priority=priority)
            await task.batch_defer_async(*jobs)

    async def _collect(self) -> None:
        rows = await self._query(
            "select id, batch, report from queue.reports where run = %(run)s order by id"
        )
        for row in rows:
            if self._unreported.pop(row["batch"], None):
                self._deliver(row["report"])
        if rows:
            ids = [row["id"] for row in rows]
            await self._query("delete from queue.reports where id = any(%(ids)s) returning id", ids=ids)

    async def _mend(self) -> None:
        """Queues again each batch that has neither a job nor a report, whatever became of it."""
        await self._announce()
        jobs = self._app.job_manager
        for job in await jobs.get_stalled_jobs(queue=self._queue, seconds_since_heartbeat=queue.LOST_SECONDS):
            if job.task_kwargs["run"] == self._plan.run_id:
                with suppress(*queue.UNREACHABLE):  # it has just ended after all
                    await jobs.finish_job(job, Status.FAILED, delete_job=True)
        queued = await self._query(
            "select (args -> 'number')::bigint as number, status, args ->> 'run' = %(run)s as ours "
            "from procrastinate_jobs where queue_name = %(queue)s",
            queue=self._queue,
        )
        await self._collect()  # only now, because a worker reports before it ends the job
        lost = sorted(self._unreported.keys() - {job["number"] for job in queued if job["ours"]})
        self._losses.update(lost)
        if any(self._losses[number] >= MOST_LOSSES for number in lost):
            self._stop(f"Workers have failed {MOST_LOSSES} times on the same files. Their logs may say why.")
        elif lost:
            self._show(Notice(message=f"A worker was lost. Batches queued again: {len(lost)}."))
            await self._defer(lost, priority=1)
        elif queued and not self._said_waiting and all(job["status"] == "todo" for job in queued):
            self._said_waiting = True
            start = f"fumehood worker {shlex.quote(self._plan.input_label)}"
            self._show(Notice(message=f"Waiting for a worker. Start one with: {start}"))

    async def _announce(self) -> None:
        """Repeated, because another run sweeps this one away if it finds it disconnected."""
        await self._query(
            "insert into queue.runs (id, plan, parsers) values (%(run)s, %(plan)s, %(parsers)s) "
            "on conflict do nothing returning id",
            plan=self._plan.model_dump_json(),
            parsers=parsers_installed(),
        )

    async def _sweep(self) -> None:
        await self._query(
            "with runs as (delete from queue.runs where id not in (select id from queue.live_runs)) "
            "delete from procrastinate_jobs where args ->> 'run' not in (select id from queue.live_runs) "
            "and (status = 'todo' or worker_id is null) returning id"
        )

    def _stop(self, reason: str) -> None:
        reason += " Run again to go on: finished work is in the memory."
        while self._unreported:
            report = Report(number=self._unreported.popitem()[0], stopped=reason)
            self._deliver(report.model_dump_json().encode())

    def _deliver(self, report: bytes) -> None:
        with suppress(BrokenPipeError, ValueError):  # the agent has ended, or has been asked to
            self._to_agent.write(report + b"\n")
            self._to_agent.flush()

    async def _query(self, query: LiteralString, **values: Any) -> list[dict[str, Any]]:
        return await self._app.connector.execute_query_all_async(query, run=self._plan.run_id, **values)
