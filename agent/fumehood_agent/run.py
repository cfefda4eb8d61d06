"""The back of an item's journey: consult the specialists that memory can't answer for, write the record."""

import asyncio
from collections import OrderedDict
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fumehood_agent.chain import Chain, Routes
from fumehood_agent.events import Ticker, send
from fumehood_agent.failures import caught
from fumehood_agent.intake import is_for_a_worker, items_at_once
from fumehood_agent.items import Item
from fumehood_agent.parsing import Parsing
from fumehood_agent.results import Results
from fumehood_agent.selection import Selection
from fumehood_agent.services import Services
from fumehood_core.corrections import corrected
from fumehood_core.errors import ItemError
from fumehood_core.plan import Notice
from fumehood_core.plugins.catalogue import kinds_with_text
from fumehood_core.records import NO_USAGE, Problem, Record

if TYPE_CHECKING:
    from fumehood_agent.delegation import Delegation
    from fumehood_agent.gathering import Gathering
    from fumehood_agent.specialists import Specialists

JOURNEYS_KEPT = 2048
"""Enough to cover the gap between an item's recall and its twin's answer reaching the memory."""

_OF_THE_PATH = ("file_changed", "unreadable")


class Run:
    def __init__(
        self,
        services: Services,
        routes: Routes,
        selection: Selection,
        results: Results,
        ticker: Ticker,
        inbox: asyncio.Queue[bytes],
        gathering: "Gathering | None" = None,
    ) -> None:
        self.failed = 0
        self.saved_usd = 0.0
        self._services = services
        self._plan = services.plan
        self._routes = routes
        self._selection = selection
        self._results = results
        self._ticker = ticker
        self._inbox = inbox
        self._gathering = gathering
        self._journeys_kept = JOURNEYS_KEPT + items_at_once(self._plan)
        self._journeys: OrderedDict[str, asyncio.Future[Chain]] = OrderedDict()

    def was_listed_before(self, item_id: str) -> bool:
        return self._results.has_record(item_id)

    def conclude(self, record: Record) -> None:
        if self._gathering:
            self._gathering.note_record(record)
        self._save(record)

    def _save(self, record: Record) -> None:
        if (first := self._results.duplicate_of(record.id, record.sha256)) != record.duplicate_of:
            record = record.model_copy(update={"duplicate_of": first})
        self._results.save(record)
        self._ticker.finish(record)
        self.failed += record.status == "error" and self._selection.names(record.id)

    def conclude_at_once(self, item: Item, chain: Chain) -> bool:
        if self._wants_text(item) or self._wants_thumbnail(item):
            return False
        if self._gathering:
            if self._gathering.wants(item):
                return False
            self._gathering.note(item)
        self._save(self._record(item, chain))
        return True

    def put_off(self, item: Item, reason: Problem) -> None:
        """The row keeps what an earlier run said of the same bytes."""
        before = self._results.output.record(item.id)
        if before and before.sha256 == item.sha256 and before.status in ("ok", "review"):
            self.conclude(self._results.carried_over(before))
        else:
            self.conclude(item.record("skipped", error=reason))

    async def work(self, item: Item, chain: Chain) -> None:
        self._results.first_id(item.id, item.sha256)
        parsing = Parsing(item, self._services)
        if chain.next:
            chain = await self._finish_once(parsing, chain)
        if self._wants_text(item):
            self._results.save_text(item.id, await self._text(parsing))
        if gathering := self._gathering:
            gathering.note(item, await gathering.take(parsing) if gathering.wants(item) else None)
        if self._wants_thumbnail(item):
            self._results.save_thumbnail(item.sha256, await parsing.recall_thumbnail())
        self._save(self._record(item, chain))

    async def _finish_once(self, parsing: Parsing, chain: Chain) -> Chain:
        """Files with the same bytes share one journey."""
        item = parsing.item
        while twin := self._journeys.get(item.sha256):
            shared = await asyncio.shield(twin)
            error = shared.steps[-1].answer.error
            if not error or error.code not in _OF_THE_PATH:
                return shared.as_remembered()
            if self._journeys.get(item.sha256) is twin:
                del self._journeys[item.sha256]
        journey = self._journeys[item.sha256] = asyncio.get_running_loop().create_future()
        if len(self._journeys) > self._journeys_kept:
            self._journeys.pop(next((old for old, kept in self._journeys.items() if kept.done()), ""), None)
        with self._services.tracer.span(
            "item", root=True, id=item.id, kind=item.kind, sha256=item.sha256
        ) as span:
            if is_for_a_worker(self._plan, item):
                chain = await self._delegation.finish(item, chain)
            if chain.next:
                chain = await self._specialists.finish(parsing, chain)
            last = chain.steps[-1].answer
            span.attributes["status"] = chain.answer().status
            span.error = last.error.code if last.error and last.status == "error" else None
        journey.set_result(chain)
        return chain

    @cached_property
    def _specialists(self) -> "Specialists":
        from fumehood_agent.specialists import Specialists  # a remembered run is spared its imports

        return Specialists(self._routes, self._services)

    @cached_property
    def _delegation(self) -> "Delegation":
        from fumehood_agent.delegation import Delegation

        return Delegation(self._routes, self._services, self._inbox)

    def _record(self, item: Item, chain: Chain) -> Record:
        duplicate_of = self._results.duplicate_of(item.id, item.sha256)
        if not chain.steps:
            message = f"No specialist in the pipeline takes the kind {item.kind}."
            return item.record(
                "skipped", duplicate_of=duplicate_of, error=Problem(code="no_specialist", message=message)
            )
        usage, source = NO_USAGE, "memory"
        for step in chain.steps:
            if step.remembered:
                self.saved_usd += step.answer.usage.cost_usd
            else:
                usage, source = usage + step.answer.usage, "specialist"
        answer, last = chain.answer(), chain.steps[-1].assignment
        outcome: dict[str, Any] = vars(answer) | {"usage": usage}
        record = item.record(
            **outcome,
            duplicate_of=duplicate_of,
            source=None if answer.status == "error" else source,
            specialist=last.name,
            model=last.model,
            recipe=last.recipe,
        )
        return corrected(record, chain.correction, chain.fields) if chain.correction else record

    def _wants_text(self, item: Item) -> bool:
        return self._plan.keep_text and item.kind in kinds_with_text()

    def _wants_thumbnail(self, item: Item) -> bool:
        return item.kind in ("image", "pdf") and not self._results.has_thumbnail(item.sha256)

    async def _text(self, parsing: Parsing) -> str | None:
        try:
            with caught():
                return (await parsing.extracted(self._plan.key)).text
        except ItemError as error:
            send(Notice(message=f"No text was kept for {parsing.item.id}: {error.message}"))
            return None
