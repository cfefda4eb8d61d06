"""The LangGraph graph that an unknown item goes through: route, specialist, remember, and round again.

Its state holds references, never bytes.
"""

from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypedDict

from langgraph.graph import END, START, StateGraph

from fumehood_agent.blind import answer_from_template
from fumehood_agent.chain import Chain, Routes, Step
from fumehood_agent.desk import Desk
from fumehood_agent.failures import caught
from fumehood_agent.items import problem_of
from fumehood_agent.parsing import Parsing
from fumehood_agent.services import Services
from fumehood_core.errors import ItemError
from fumehood_core.pipeline import Reader
from fumehood_core.plan import Assignment
from fumehood_core.records import Answer

if TYPE_CHECKING:
    from langgraph.graph.state import CompiledStateGraph

Work = Callable[[Desk], Awaitable[Answer]]


class Journey(TypedDict):
    parsing: Parsing
    chain: Chain


class Graph:
    """One node for each specialist in the pipeline."""

    def __init__(self, routes: Routes, services: Services) -> None:
        self._routes = routes
        self._services = services
        self._nodes = {name: self._node(each) for name, each in services.plan.assignments.items()}
        self._starting_at = cache(self._build)  # a fixed start saves a quarter of LangGraph's time

    async def finish(self, parsing: Parsing, chain: Chain) -> Chain:
        assert chain.next
        graph, limit = self._starting_at(chain.next.name), len(self._nodes) + 2
        journey = await graph.ainvoke({"parsing": parsing, "chain": chain}, {"recursion_limit": limit})
        finished: Chain = journey["chain"]
        return finished

    def _build(self, first: str) -> "CompiledStateGraph[Any]":
        # Numbered, because a specialist's name may be one that LangGraph reserves.
        labels = {name: f"specialist-{number}" for number, name in enumerate(self._nodes)}

        async def route(journey: Journey) -> str:
            following = journey["chain"].next
            return labels[following.name] if following else END

        graph = StateGraph(Journey)
        for name, assignment in self._services.plan.assignments.items():
            graph.add_node(labels[name], self._nodes[name])
            if assignment.specialist.successors():
                graph.add_conditional_edges(labels[name], route)
        return graph.add_edge(START, labels[first]).compile()

    def _node(self, assignment: Assignment) -> Any:
        work = _work_of(assignment)
        services, tracer = self._services, self._services.tracer

        async def consult(journey: Journey) -> dict[str, Chain]:
            desk, worth_keeping = Desk(assignment, journey["parsing"], services), True
            with tracer.span(assignment.name, "agent", recipe=assignment.recipe) as span:
                try:
                    with caught():
                        answer = await work(desk)
                except ItemError as error:
                    answer = Answer(status="error", error=problem_of(error), transcript=desk.transcript)
                    span.error, worth_keeping = error.code, error.lasting
            answer = answer.model_copy(update={"usage": desk.usage, "trace_id": tracer.trace_id})
            if worth_keeping:
                with tracer.span("remember"):
                    await services.memory.remember(
                        desk.parsing.item.sha256, assignment.recipe, assignment.name, answer
                    )
            return {
                "chain": self._routes.extend(journey["chain"], Step(assignment, answer, remembered=False))
            }

        return consult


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
