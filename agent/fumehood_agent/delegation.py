"""A distributed run's stand-in for the graph: workers consult the specialists, and report back."""

import asyncio
import itertools

from fumehood_agent.chain import Chain, Routes, Step
from fumehood_agent.events import send
from fumehood_agent.intake import items_at_once
from fumehood_agent.items import Item
from fumehood_agent.services import Services
from fumehood_core.batching import Batcher
from fumehood_core.errands import Batch, Consulted, Errand, Report, batch_size
from fumehood_core.errors import SetupError


class Delegation:
    def __init__(self, routes: Routes, services: Services, inbox: asyncio.Queue[bytes]) -> None:
        self._routes = routes
        self._services = services
        self._numbers = itertools.count()
        self._awaited: dict[int, asyncio.Future[Report]] = {}
        plan = services.plan
        self._errands = Batcher(self._send, most=batch_size(plan.concurrency), lanes=items_at_once(plan))
        self._listener = asyncio.create_task(self._listen(inbox))

    async def finish(self, item: Item, chain: Chain) -> Chain:
        """The chain stays unfinished only if a correction has changed its route meanwhile."""
        with self._services.tracer.span("queue") as span:
            errand = Errand(
                id=item.id, fingerprint=item.fingerprint, trace_id=span.trace_id, span_id=span.span_id
            )
            answers = await self._errands.submit(errand)
        while chain.next and (found := answers.get(chain.next.name)):
            if found.paid:
                self._services.spent += found.answer.usage
            chain = self._routes.extend(chain, Step(chain.next, found.answer, remembered=not found.paid))
        return chain

    async def _send(self, errands: list[Errand]) -> list[dict[str, Consulted]]:
        batch = Batch(number=next(self._numbers), errands=errands)
        self._awaited[batch.number] = asyncio.get_running_loop().create_future()
        send(batch)
        report = await self._awaited[batch.number]
        if report.stopped:
            raise SetupError(report.stopped)
        for span in report.spans:
            self._services.tracer.record(span)
        return report.answers

    async def _listen(self, inbox: asyncio.Queue[bytes]) -> None:
        while True:
            report = Report.model_validate_json(await inbox.get())
            if awaited := self._awaited.pop(report.number, None):
                awaited.set_result(report)
