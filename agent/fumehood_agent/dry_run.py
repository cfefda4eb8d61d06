"""Counts what a run would send, without a model call and without touching the output."""

from collections import defaultdict

from fumehood_agent.chain import Chain
from fumehood_agent.events import Ticker
from fumehood_agent.items import Item
from fumehood_agent.parsing import Parsing
from fumehood_agent.services import Services
from fumehood_core.errors import ItemError
from fumehood_core.pipeline import Blind
from fumehood_core.plan import Assignment, Estimate, Workload
from fumehood_core.records import Problem, Record

# A blind specialist's last turn, besides its prompt: the tool's definition, its result, one sentence.
BLIND_INPUT_TOKENS = 120
BLIND_OUTPUT_TOKENS = 40


class DryRun:
    def __init__(self, services: Services, ticker: Ticker) -> None:
        self._services = services
        self._ticker = ticker
        self._remembered = 0
        self._new: set[str] = set()
        self._workloads: dict[str, Workload] = defaultdict(Workload)

    def estimate(self) -> Estimate:
        return Estimate(total=self._ticker.listed, remembered=self._remembered, workloads=self._workloads)

    def was_listed_before(self, item_id: str) -> bool:
        return False

    def conclude(self, record: Record) -> None:
        self._ticker.count()

    def conclude_at_once(self, item: Item, chain: Chain) -> bool:
        self._remembered += bool(chain.steps)
        self._ticker.count()
        return True

    def put_off(self, item: Item, reason: Problem) -> None:
        self._ticker.count()

    async def work(self, item: Item, chain: Chain) -> None:
        if chain.next and item.sha256 not in self._new:
            self._new.add(item.sha256)
            for name, workload in await self._dearest_route(chain.next, Parsing(item, self._services)):
                totals = vars(self._workloads[name])
                self._workloads[name] = Workload(**{key: totals[key] + more for key, more in workload})
        self._ticker.count()

    async def _dearest_route(self, assignment: Assignment, parsing: Parsing) -> list[tuple[str, Workload]]:
        """Only a model can say which way an item will go."""
        following = [
            self._services.plan.assignments[name] for name in assignment.specialist.successors().values()
        ]
        routes = [await self._dearest_route(each, parsing) for each in following]
        rest = max(routes, key=lambda route: sum(load.input_tokens for _, load in route), default=[])
        return [(assignment.name, await self._workload(assignment, parsing)), *rest]

    async def _workload(self, assignment: Assignment, parsing: Parsing) -> Workload:
        from fumehood_agent.reader import estimate

        specialist = assignment.specialist
        if isinstance(specialist, Blind):
            calls = (assignment.name not in self._workloads) + (specialist.summary is None)
            return Workload(
                items=1,
                model_calls=calls,
                input_tokens=calls * (BLIND_INPUT_TOKENS + len(specialist.prompt) // 4),
                output_tokens=calls * BLIND_OUTPUT_TOKENS,
            )
        try:
            return estimate(specialist, await parsing.extracted(assignment.key))
        except ItemError:
            return Workload(items=1)  # it will fail before any model call
