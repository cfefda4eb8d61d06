"""Consults the specialists whose answers an item still lacks, and remembers what they say."""

from collections.abc import Awaitable, Callable
from functools import partial

from fumehood_agent.blind import answer_from_template
from fumehood_agent.chain import Chain, Routes, Step
from fumehood_agent.desk import Desk
from fumehood_agent.failures import caught
from fumehood_agent.items import problem_of
from fumehood_agent.parsing import Parsing
from fumehood_agent.services import Services
from fumehood_core.errors import ItemError
from fumehood_core.lean_imports import lean_imports
from fumehood_core.pipeline import Reader
from fumehood_core.plan import Assignment
from fumehood_core.records import Answer

Work = Callable[[Desk], Awaitable[Answer]]


class Specialists:
    def __init__(self, routes: Routes, services: Services) -> None:
        self._routes = routes
        self._services = services
        assignments = services.plan.assignments
        services.wake()
        with lean_imports():
            self._work = {name: _work_of(each) for name, each in assignments.items()}
            if any(each.specialist.successors() for each in assignments.values()):
                from fumehood_agent.graph import Graph

                self._graph = Graph(assignments, self._consult)

    async def finish(self, parsing: Parsing, chain: Chain) -> Chain:
        """A graph of one node would decide nothing, and take more CPU than the rest of a small item."""
        assert chain.next
        if chain.next.specialist.successors():
            return await self._graph.finish(parsing, chain)
        return await self._consult(parsing, chain)

    async def _consult(self, parsing: Parsing, chain: Chain) -> Chain:
        services, tracer, assignment = self._services, self._services.tracer, chain.next
        assert assignment
        desk, worth_keeping = Desk(assignment, parsing, services), True
        with tracer.span(assignment.name, "agent", recipe=assignment.recipe) as span:
            try:
                with caught():
                    answer = await self._work[assignment.name](desk)
            except ItemError as error:
                answer = Answer(status="error", error=problem_of(error), transcript=desk.transcript)
                span.error, worth_keeping = error.code, error.lasting
        answer = answer.model_copy(update={"usage": desk.usage, "trace_id": tracer.trace_id})
        if worth_keeping:
            with tracer.span("remember"):
                await services.memory.remember(
                    parsing.item.sha256, assignment.recipe, assignment.name, answer
                )
        return self._routes.extend(chain, Step(assignment, answer, remembered=False))


def _work_of(assignment: Assignment) -> Work:
    """Each sort of specialist has its own imports, which a pipeline without it is spared."""
    specialist = assignment.specialist
    if isinstance(specialist, Reader):
        from fumehood_agent import reader

        async def read(desk: Desk) -> Answer:
            return await reader.read(specialist, await desk.parsing.extracted(assignment.key), desk)

        return read
    if specialist.summary is not None:
        return partial(answer_from_template, specialist, specialist.summary)
    from fumehood_agent.tool_loop import ToolLoop

    return ToolLoop(specialist).answer
