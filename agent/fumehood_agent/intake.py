"""The front of an item's journey: list, unpack, recall, and decide whether it needs a specialist."""

import asyncio
from contextlib import closing
from typing import Protocol

from fumehood_agent.chain import Chain, Routes
from fumehood_agent.events import Ticker
from fumehood_agent.failures import caught
from fumehood_agent.items import Item, problem_of
from fumehood_agent.listing import Listing
from fumehood_agent.members import Allowance, Container
from fumehood_agent.room import Room
from fumehood_agent.selection import Selection, no_such_item
from fumehood_agent.services import Services
from fumehood_core.errors import ItemError
from fumehood_core.kinds import KINDS_WITH_MEMBERS
from fumehood_core.plan import Plan
from fumehood_core.records import Problem, Record
from fumehood_kb.memory import Recalled

ITEMS_AT_ONCE = 384
CONTAINERS_AT_ONCE = 128
ITEMS_WITH_WORKERS = 8192


def items_at_once(plan: Plan) -> int:
    return max(ITEMS_WITH_WORKERS if plan.role == "coordinator" else ITEMS_AT_ONCE, plan.concurrency or 0)


def is_for_a_worker(plan: Plan, item: Item) -> bool:
    """A member stays here, where it was unpacked: each worker would have to unpack its parent again."""
    return plan.role == "coordinator" and not item.parent


class Handler(Protocol):
    """What becomes of the items: a run's records, or a dry run's estimate."""

    def was_listed_before(self, item_id: str) -> bool: ...

    def conclude(self, record: Record) -> None:
        """For an entry that no specialist can be given."""

    def conclude_at_once(self, item: Item, chain: Chain) -> bool:
        """For a finished chain. False if something is still to be fetched, and `work` must do it."""

    def put_off(self, item: Item, reason: Problem) -> None: ...

    async def work(self, item: Item, chain: Chain) -> None: ...


class Intake:
    def __init__(
        self, services: Services, routes: Routes, selection: Selection, handler: Handler, ticker: Ticker
    ) -> None:
        self._services = services
        self._plan = plan = services.plan
        self._routes = routes
        self._selection = selection
        self._handler = handler
        self._ticker = ticker
        self._recipes = routes.recipes
        self._items = Room(items_at_once(plan))
        self._containers = Room(CONTAINERS_AT_ONCE)

    async def take_all(self, listing: Listing) -> None:
        for item_id in self._plan.items:
            if not listing.holds(item_id.rstrip("/")):
                raise no_such_item(self._plan, item_id)
        async with asyncio.TaskGroup() as tasks:
            async for batch in listing.batches():
                await self._take(tasks, batch, allowance=None, level=0)
                await asyncio.sleep(0)
            self._ticker.listing = False

    async def _take(
        self, tasks: asyncio.TaskGroup, batch: list[Item | Record], allowance: Allowance | None, level: int
    ) -> None:
        batch = [entry for entry in batch if self._belongs(entry.id)]
        self._ticker.listed += len(batch)
        hashes = [entry.sha256 for entry in batch if isinstance(entry, Item)]
        known = await self._services.memory.recall(hashes, self._recipes)
        for entry in batch:
            if isinstance(entry, Record):
                self._handler.conclude(entry)
            elif not (self._plan.unpack and entry.kind in KINDS_WITH_MEMBERS):
                await self._place(tasks, entry, known[entry.sha256])
            elif allowance:  # one after another, so that the same member meets the limit in every run
                await self._open(tasks, entry, known[entry.sha256], allowance, level)
            else:
                whole = Allowance(self._plan.limits.members, self._plan.limits.unpacked_mib << 20)
                opening = self._open(tasks, entry, known[entry.sha256], whole, level)
                await self._containers.start(tasks, entry.fingerprint.size, opening)

    def _belongs(self, item_id: str) -> bool:
        """`--item` never shrinks the tables, and adds no row that was not asked for."""
        selection = self._selection
        return (
            selection.names(item_id)
            or selection.leads_to(item_id)
            or self._handler.was_listed_before(item_id)
        )

    async def _place(self, tasks: asyncio.TaskGroup, item: Item, recalled: Recalled) -> None:
        afresh = self._plan.refresh and self._selection.names(item.id)
        answers = recalled.from_this_run if afresh else recalled.answers
        chain = self._routes.start(item.kind, answers, recalled.correction)
        if chain.next and (reason := self._selection.reason_not_to_pay(item.id, item.sha256)):
            self._handler.put_off(item, reason)
        elif chain.next or not self._handler.conclude_at_once(item, chain):
            size = 0 if chain.next and is_for_a_worker(self._plan, item) else item.fingerprint.size
            await self._items.start(tasks, size, self._handler.work(item, chain))

    async def _open(
        self, tasks: asyncio.TaskGroup, item: Item, recalled: Recalled, allowance: Allowance, level: int
    ) -> None:
        with closing(Container(item, self._services, allowance)) as container:
            try:
                with caught():
                    members = await container.members()
                if members and level >= self._plan.limits.levels:
                    raise ItemError(
                        "too_deep",
                        f"This holds files more than {level} levels down. Raise limits.levels.",
                    )
            except ItemError as error:
                self._handler.conclude(item.record("error", error=problem_of(error)))
                return
            await self._place(tasks, item, recalled)
            if members:
                async with asyncio.TaskGroup() as inner:  # the unpacked bytes must outlast the members' work
                    await self._take(inner, members, allowance, level + 1)
