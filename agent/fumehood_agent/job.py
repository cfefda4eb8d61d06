"""One run, from the plan to the last event."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from fumehood_agent.chain import Routes
from fumehood_agent.dry_run import DryRun
from fumehood_agent.events import Ticker, send
from fumehood_agent.failures import reason_to_stop
from fumehood_agent.intake import Intake
from fumehood_agent.listing import Listing
from fumehood_agent.results import Results
from fumehood_agent.run import Run
from fumehood_agent.selection import Selection
from fumehood_agent.services import Services
from fumehood_agent.tracing import RUN_SPAN, RunTrace
from fumehood_core.folders import Folder
from fumehood_core.output import OutputFolder
from fumehood_core.plan import Done, Gathered, Plan, Stopped
from fumehood_core.records import RunSummary, SpecialistUsed
from fumehood_core.tracing import Tracer

if TYPE_CHECKING:
    from fumehood_agent.gathering import Gathering


async def dry_run(plan: Plan, stop: asyncio.Event) -> None:
    async with AsyncExitStack() as closing:
        services = Services(plan, Tracer([]), closing)
        ticker, selection = Ticker(lambda: 0), Selection(plan)
        counting = DryRun(services, ticker)
        intake = Intake(services, Routes(plan), selection, counting, ticker)
        if await _completes(
            intake.take_all(Listing(plan, closing.enter_context(Folder(plan.input)))), ticker, stop
        ):
            selection.require_all_matched()
            send(counting.estimate())


async def gather_text(plan: Plan, stop: asyncio.Event) -> None:
    from fumehood_agent.gathering import TextOnly

    async with AsyncExitStack() as closing:
        services, ticker = Services(plan, Tracer([]), closing), Ticker(lambda: 0)
        gathering = _gathering(plan, closing)
        assert gathering
        intake = Intake(
            services, Routes(plan), Selection(plan), TextOnly(services, gathering, ticker), ticker
        )
        listing = Listing(plan, closing.enter_context(Folder(plan.input)))
        complete = await _completes(intake.take_all(listing), ticker, stop)
    if complete:
        send(Gathered())


async def run(plan: Plan, stop: asyncio.Event, inbox: asyncio.Queue[bytes]) -> None:
    started, clock = datetime.now(UTC), time.monotonic()
    with Folder(plan.input) as source, OutputFolder(plan.output) as output:
        listing, selection, routes, results = (
            Listing(plan, source),
            Selection(plan),
            Routes(plan),
            Results(plan, output),
        )
        async with AsyncExitStack() as closing:
            trace = RunTrace(plan, output, closing)
            services = Services(plan, trace.tracer, closing)
            ticker = Ticker(lambda: services.spent.cost_usd)
            work = Run(services, routes, selection, results, ticker, inbox, _gathering(plan, closing))
            with trace.tracer.span(RUN_SPAN, root=True, run_id=plan.run_id) as span:
                trace_id = trace.tracer.trace_id
                complete = await _completes(
                    Intake(services, routes, selection, work, ticker).take_all(listing), ticker, stop
                )
                span.attributes |= {"items": ticker.listed, **services.spent.model_dump()}
        results.settle(complete=complete)
        summary = RunSummary(
            run_id=plan.run_id,
            started=started,
            seconds=round(time.monotonic() - clock, 3),
            input=plan.input_label,
            complete=complete,
            mock=any(assignment.mock for assignment in plan.assignments.values()),
            specialists=_specialists(plan),
            total=results.tables.statuses.total(),
            statuses=results.tables.statuses,
            sources=results.tables.sources,
            usage=services.spent,
            saved_usd=round(work.saved_usd, 9),
            remaining=selection.remaining,
            excluded=listing.excluded,
            trace_id=trace_id,
            spans_delivered=trace.delivery.delivered,
            spans_undelivered=trace.delivery.undelivered,
        )
        if complete or ticker.listed:
            results.finish(summary)
            send(Done(summary=summary, failed=work.failed))
        if complete:
            selection.require_all_matched()


def _gathering(plan: Plan, closing: AsyncExitStack) -> "Gathering | None":
    if not plan.texts:
        return None
    from fumehood_agent.gathering import Gathering

    return Gathering(plan.texts, plan.key, closing)


async def _completes(taking: Coroutine[Any, Any, None], ticker: Ticker, stop: asyncio.Event) -> bool:
    """False if it was stopped, by the host or by a fault that no item can get past."""
    work = asyncio.create_task(taking)
    tasks = [work, asyncio.create_task(stop.wait()), asyncio.create_task(ticker.keep_reporting())]
    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    ticker.report()
    if not work.cancelled() and (error := work.exception()):
        send(Stopped(message=reason_to_stop(error)))
    return not work.cancelled() and not work.exception()


def _specialists(plan: Plan) -> dict[str, SpecialistUsed]:
    return {
        name: SpecialistUsed.of(each.specialist, each.model, each.recipe)
        for name, each in plan.assignments.items()
    }
