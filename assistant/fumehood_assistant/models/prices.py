"""What a streamed call cost. The gateway says so in a header, which a stream has sent too early."""

from contextlib import suppress
from typing import Any

import aiohttp

from fumehood_assistant.context import Context
from fumehood_assistant.models.gateway import gateway_client
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.plan import ModelChoice
from fumehood_core.records import Usage

_TIMEOUT = aiohttp.ClientTimeout(total=2)


async def _prices_by_key(zone: Zone) -> dict[str, Any]:
    return {}


async def list_cost(context: Context, choice: ModelChoice, usage: Usage) -> float:
    """Without a provider's discount for cached tokens. It is only for a trace, so it never fails."""
    known, session = await context.zone.part(_prices_by_key), await context.zone.part(gateway_client)
    with suppress(aiohttp.ClientError, TimeoutError, KeyError):
        if choice.key not in known:
            headers = {"Authorization": f"Bearer {choice.key}"}
            async with session.get("/fumehood/key", headers=headers, timeout=_TIMEOUT) as response:
                known[choice.key] = (await response.json())["models"]
        price = known[choice.key][choice.model]
        read, written = price["input_cost_per_token"], price["output_cost_per_token"]
        return float(usage.input_tokens * read + usage.output_tokens * written)
    return 0.0
