"""A worker's time on the queue, from joining it until it is stopped or cut off."""

import asyncio
import logging
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import aiohttp
import psycopg

from fumehood_core.addresses import open_session
from fumehood_core.confinement import Box, code_paths
from fumehood_core.errands import BATCHES_IN_HAND, Report
from fumehood_core.parser_version import parsers_installed
from fumehood_core.plan import Plan
from fumehood_kb import queue
from fumehood_worker.agent import Agent, AgentGone
from fumehood_worker.config import Config
from fumehood_worker.relays import Relays
from fumehood_worker.sandbox import Sandbox

PARTING_SECONDS = 8
"""For the batches in hand. Docker allows ten."""
IN_TOUCH_SECONDS = 10
OTHER_PARSERS = (
    "It has other parsers than this run, so its answers would differ. "
    "Install the same fumehood on every machine, with OCR on all or on none."
)
_NO_ANSWER = (*queue.UNREACHABLE, aiohttp.ClientError, OSError)

log = logging.getLogger("worker")


async def await_lab(config: Config) -> None:
    said = None
    while True:
        try:
            await _greet_gateway(config)
            await (await psycopg.AsyncConnection.connect(config.queue_url, connect_timeout=5)).close()
        except _NO_ANSWER as error:
            if said != (said := str(error).partition("\n")[0] or "no reply"):
                log.info("Waiting for the gateway and the queue: %s", said)
            await asyncio.sleep(queue.HEARTBEAT_SECONDS)
        else:
            return


async def _greet_gateway(config: Config) -> None:
    async with (
        asyncio.timeout(queue.CUT_OFF_SECONDS),
        open_session(config.gateway) as session,
        session.get("/health/liveliness") as response,
    ):
        response.raise_for_status()


class Shift:
    def __init__(self, config: Config, closing: ExitStack) -> None:
        self._config = config
        # Not under TMPDIR, which may be too long for a socket's path.
        folder = Path(closing.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        self._sandbox = Sandbox(config, folder, closing)
        self._relays = Relays(config, folder)
        self._agents: dict[str, Agent] = {}
        closing.callback(self._dismiss, but=set())
        self._app = queue.open_app(config.queue_url, "fumehood worker")
        self._app.task(name=queue.TASK)(self._work)
        self._heard_at = time.monotonic()

    async def run(self, stop: asyncio.Event) -> None:
        """Returns once stopped, or as soon as the lab is out of reach."""
        await self._relays.open()
        await self._app.open_async()
        working = asyncio.create_task(
            self._app.run_worker_async(
                queues=[self._config.queue],
                concurrency=BATCHES_IN_HAND,
                delete_jobs="always",
                fetch_job_polling_interval=queue.HEARTBEAT_SECONDS,
                update_heartbeat_interval=queue.HEARTBEAT_SECONDS,
                stalled_worker_timeout=queue.LOST_SECONDS,
                shutdown_graceful_timeout=PARTING_SECONDS,
                install_signal_handlers=False,
            )
        )
        log.info("Ready to work on %s, with a sandbox at %s.", self._config.input, self._sandbox.address)
        tending = asyncio.create_task(self._tend())
        while not (stop.is_set() or working.done() or self._silence > queue.CUT_OFF_SECONDS):
            self._sandbox.keep_running()
            await asyncio.sleep(0.25)
        tending.cancel()
        if stop.is_set():
            working.cancel()
            await asyncio.wait([working], timeout=PARTING_SECONDS + 1)
        else:
            log.warning("Lost touch with the lab. Other workers will take over the batches in hand.")

    @property
    def _silence(self) -> float:
        return time.monotonic() - self._heard_at

    async def _tend(self) -> None:
        """Ends the agents of runs that are over, and notes each time that the lab answers."""
        while True:
            serving = set(self._agents)
            try:
                rows = await self._app.connector.execute_query_all_async("select id from queue.live_runs")
                self._dismiss(but={row["id"] for row in rows} | (self._agents.keys() - serving))
                await _greet_gateway(self._config)
                self._heard_at = time.monotonic()
            except _NO_ANSWER as error:
                log.warning("No answer from the lab: %s", type(error).__name__)
            await asyncio.sleep(1)

    def _dismiss(self, but: set[str]) -> None:
        for run in self._agents.keys() - but:
            self._agents.pop(run).close()

    async def _work(self, run: str, number: int, batch: str) -> None:
        """A job that ends with no report is queued again by its run, if that is still going."""
        query = "select plan, parsers from queue.live_runs where id = %(run)s"
        if not (rows := await self._app.connector.execute_query_all_async(query, run=run)):
            return
        try:
            if rows[0]["parsers"] != parsers_installed():
                raise AgentGone(OTHER_PARSERS)
            report = await self._agent_of(run, rows[0]["plan"]).work(number, batch)
        except AgentGone as gone:
            if not gone.reason and run not in self._agents:  # dismissed, because the run is over
                return
            log.warning("Gave up batch %s of run %s. %s", number, run, gone)
            # While the lab answers, what stopped this agent would stop any other.
            if not gone.reason or self._silence > IN_TOUCH_SECONDS:
                return
            stopped = Report(number=number, stopped=f"A worker stopped. {gone.reason}")
            report = stopped.model_dump_json().encode()
        await self._app.connector.execute_query_async(
            "insert into queue.reports (run, batch, report) "
            "select id, %(number)s, %(report)s from queue.live_runs where id = %(run)s",
            run=run,
            number=number,
            report=report,
        )

    def _agent_of(self, run: str, plan: str) -> Agent:
        if run in self._agents and self._agents[run].gone:
            self._agents.pop(run).close()
        if run not in self._agents:
            log.info("Working on run %s.", run)
            config, sandbox, relays = self._config, self._sandbox, self._relays
            # The box is this worker's own choice: nothing from the queue widens it.
            box = Box(
                read=[*code_paths("fumehood_agent", "fumehood_kb"), config.input],
                sockets=[sandbox.door, *relays.sockets],
                hidden=config.hidden,
            )
            ours = {"role": "worker", "input": str(config.input)}
            self._agents[run] = Agent(
                Plan.model_validate_json(plan).model_copy(update=ours),
                box,
                config.inherited | sandbox.told_to_agent | relays.told_to_agent,
            )
        return self._agents[run]
