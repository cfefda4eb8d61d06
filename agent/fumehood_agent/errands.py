"""A worker's agent: takes one run's batches through the graph, for as long as they come."""

import asyncio
from contextlib import AsyncExitStack
from contextvars import ContextVar

from fumehood_agent.chain import Routes
from fumehood_agent.events import send
from fumehood_agent.items import Fingerprint
from fumehood_agent.listing import Listing
from fumehood_agent.parsing import Parsing
from fumehood_agent.room import Room
from fumehood_agent.services import Services
from fumehood_agent.specialists import Specialists
from fumehood_core.errands import BATCHES_IN_HAND, Batch, Consulted, Errand, Report, batch_size
from fumehood_core.errors import SetupError
from fumehood_core.folders import Folder
from fumehood_core.plan import Plan
from fumehood_core.spans import Span
from fumehood_core.tracing import Tracer
from fumehood_kb.memory import Recalled

_spans: ContextVar[list[Span]] = ContextVar("spans")


async def serve(plan: Plan, stop: asyncio.Event, inbox: asyncio.Queue[bytes]) -> None:
    tracer = Tracer([] if plan.trace == "off" else [lambda span: _spans.get().append(span)])
    async with AsyncExitStack() as closing:
        listing = Listing(plan, closing.enter_context(Folder(plan.input)))
        errands = Errands(Services(plan, tracer, closing), listing)
        async with asyncio.TaskGroup() as tasks:
            taking = tasks.create_task(errands.take_all(inbox))
            await stop.wait()
            taking.cancel()


class Errands:
    def __init__(self, services: Services, listing: Listing) -> None:
        self._services = services
        self._listing = listing
        self._routes = Routes(services.plan)
        self._room = Room(BATCHES_IN_HAND * batch_size(services.plan.concurrency))
        self._specialists = Specialists(self._routes, services)

    async def take_all(self, inbox: asyncio.Queue[bytes]) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                tasks.create_task(self._take(Batch.model_validate_json(await inbox.get())))

    async def _take(self, batch: Batch) -> None:
        spans: list[Span] = []
        _spans.set(spans)
        fingerprints = [Fingerprint(*errand.fingerprint) for errand in batch.errands]
        hashes = [each.sha256 for each in fingerprints]
        known = await self._services.memory.recall(hashes, self._routes.recipes)
        answers: list[dict[str, Consulted]] = [{} for _ in fingerprints]
        async with asyncio.TaskGroup() as tasks:
            for errand, found, into in zip(batch.errands, fingerprints, answers, strict=True):
                await self._room.start(tasks, found.size, self._run(errand, found, known[found.sha256], into))
        send(Report(number=batch.number, answers=answers, spans=spans))

    async def _run(
        self, errand: Errand, found: Fingerprint, recalled: Recalled, into: dict[str, Consulted]
    ) -> None:
        services = self._services
        answers = recalled.from_this_run if services.plan.refresh else recalled.answers
        chain = self._routes.start(found.kind, answers, recalled.correction)
        if chain.next:
            with services.tracer.below(errand.trace_id, errand.span_id):
                parsing = Parsing(self._listing.item_listed_elsewhere(errand.id, found), services)
                chain = await self._specialists.finish(parsing, chain)
        for step in chain.steps:
            if step.answer.error and step.answer.error.code == "sandbox_unavailable":
                raise SetupError(
                    f"{step.answer.error.message} The gateway must be able to connect to each worker."
                )
            paid = not step.remembered or step.assignment.recipe in recalled.from_this_run
            into[step.assignment.name] = Consulted(answer=step.answer, paid=paid)
