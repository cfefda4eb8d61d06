"""Prices a dry run, with the gateway's prices and what is left of each key's budget."""

import asyncio
from collections import defaultdict
from typing import Any

import aiohttp

from fumehood.wording import count, table, tokens, usd
from fumehood_core.addresses import open_session
from fumehood_core.errors import SetupError
from fumehood_core.plan import Estimate, Plan


def estimate_lines(plan: Plan, estimate: Estimate, gateway_address: str) -> list[str]:
    secrets = {assignment.key_name: assignment.key for assignment in plan.assignments.values()}
    keys = {name: asyncio.run(_describe_key(gateway_address, secret)) for name, secret in secrets.items()}
    costs: defaultdict[str, float] = defaultdict(float)
    new = estimate.total - estimate.remembered
    lines = table({"Items": f"{estimate.total:,}: {new:,} new, {estimate.remembered:,} remembered"})
    for name, assignment in plan.assignments.items():
        if (work := estimate.workloads.get(name)) and work.items:
            price = keys[assignment.key_name]["models"][assignment.model]
            cost = work.input_tokens * price["input_cost_per_token"]
            cost += work.output_tokens * price["output_cost_per_token"]
            costs[assignment.key_name] += cost
            amount = f"{count(work.items, 'item')}, {count(work.model_calls, 'call')}"
            size = tokens(work.input_tokens, work.output_tokens)
            lines.append(f"  {name} on {assignment.model}: {amount}, {size}, {usd(cost)}")
    lines += table({"Cost": f"about {usd(sum(costs.values()))}"})
    for name, key in keys.items():
        lines += table({"Budget": f"the key {name!r} has {_left(key['remaining'], costs[name])}"})
    if plan.budget_usd is not None:
        lines += table({"Budget": f"this run has {_left(plan.budget_usd, sum(costs.values()))}"})
    return [*lines, "This was a dry run: no model was called."]


def _left(remaining: float | None, cost: float) -> str:
    if remaining is None:
        return "no limit"
    return f"{usd(remaining)} left" + (", which is not enough" if cost > remaining else "")


async def _describe_key(address: str, secret: str) -> Any:
    try:
        async with (
            asyncio.timeout(180),
            open_session(address) as session,
            session.get("/fumehood/key", headers={"Authorization": f"Bearer {secret}"}) as reply,
        ):
            reply.raise_for_status()
            return await reply.json()
    except (aiohttp.ClientError, TimeoutError) as error:
        raise SetupError(f"The gateway gave no prices ({error}). See `fumehood logs gateway`.") from error
