"""The LangGraph graph that takes an item from one specialist to the next, by `route` and `then`.

Its state holds references, never bytes.
"""

from collections.abc import Awaitable, Callable, Mapping
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

from fumehood_agent.chain import Chain
from fumehood_agent.parsing import Parsing
from fumehood_core.plan import Assignment

Consult = Callable[[Parsing, Chain], Awaitable[Chain]]
"""Adds the next specialist's answer to the chain."""


class Journey(TypedDict):
    parsing: Parsing
    chain: Chain


class Graph:
    """One node for each specialist in the pipeline."""

    def __init__(self, assignments: Mapping[str, Assignment], consult: Consult) -> None:
        # Numbered, because a specialist's name may be one that LangGraph reserves.
        nodes = {name: f"specialist-{number}" for number, name in enumerate(assignments)}

        async def step(state: Journey) -> dict[str, Chain]:
            return {"chain": await consult(state["parsing"], state["chain"])}

        async def route(state: Journey) -> str:
            following = state["chain"].next
            return nodes[following.name] if following else END

        graph = StateGraph(Journey)
        graph.add_conditional_edges(START, route)
        for node in nodes.values():
            graph.add_node(node, step).add_conditional_edges(node, route)
        self._graph = graph.compile().with_config(recursion_limit=len(nodes) + 2)

    async def finish(self, parsing: Parsing, chain: Chain) -> Chain:
        finished: Chain = (await self._graph.ainvoke(Journey(parsing=parsing, chain=chain)))["chain"]
        return finished
