"""Requests to the gateway: retried within bounds, and failing with an error that a caller can act on."""

import asyncio
import json
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.zone import Zone
from fumehood_core import replies
from fumehood_core.addresses import open_session
from fumehood_core.assistant.callers import OPERATOR
from fumehood_core.assistant.plan import ModelChoice

SILENCE_SECONDS = 300
OUTAGE_PAUSES = (0.25, 1, 2)
RATE_LIMIT_PAUSE_SECONDS = 2

_TIMEOUT = aiohttp.ClientTimeout(sock_read=SILENCE_SECONDS)
_UNREACHABLE = replies.Refusal(503, "gateway_unavailable", "")


async def gateway_client(zone: Zone) -> aiohttp.ClientSession:
    return await zone.enter_async_context(open_session(zone.gateway_address))


async def _pauses(zone: Zone) -> dict[tuple[str, str], float]:
    """When one call is told to wait, so are all with its key and model."""
    return {}


@asynccontextmanager
async def post(
    context: Context, choice: ModelChoice, route: str, request: dict[str, Any], patience: float
) -> AsyncIterator[aiohttp.ClientResponse]:
    """Waits out rate limits for `patience` seconds. Nothing is retried once its reply has begun."""
    # JSON can spell half a surrogate pair, which the gateway refuses.
    body = json.dumps({"model": choice.model, **request}, ensure_ascii=False).encode(errors="replace")
    try:
        async with await _accepted(context, choice, route, body, patience) as response:
            yield response
    except TimeoutError as error:
        message = f"{choice.model} said nothing for {SILENCE_SECONDS} s. Try again."
        raise Refusal(504, "model_timeout", message) from error
    except aiohttp.ClientError as error:
        raise broken_reply(choice) from error


def broken_reply(choice: ModelChoice) -> Refusal:
    return Refusal(
        502, "reply_malformed", f"The reply of {choice.model} was cut off or unreadable. Try again."
    )


async def _accepted(
    context: Context, choice: ModelChoice, route: str, body: bytes, patience: float
) -> aiohttp.ClientResponse:
    session, resume_at = await context.zone.part(gateway_client), await context.zone.part(_pauses)
    lane = (choice.key, choice.model)
    headers = {"Authorization": f"Bearer {choice.key}", "Content-Type": "application/json"}
    pauses, deadline = iter(OUTAGE_PAUSES), time.monotonic() + patience
    while True:
        if (wait := resume_at.get(lane, 0) - time.monotonic()) > 0:
            await asyncio.sleep(min(wait, patience) * random.uniform(1, 1.2))
        try:
            response = await session.post(route, data=body, headers=headers, timeout=_TIMEOUT)
            if response.status == 200:
                return response
            said = replies.refusal_of(response.status, response.headers, await response.read())
        except TimeoutError:
            raise
        except aiohttp.ClientError:
            said = _UNREACHABLE
        if said.is_rate_limit:
            pause = RATE_LIMIT_PAUSE_SECONDS if said.retry_after is None else max(said.retry_after, 0.1)
            if time.monotonic() + pause > deadline:
                raise _explain(context, choice, said)
            resume_at[lane] = time.monotonic() + pause
        elif said.is_outage and (usual := next(pauses, None)):
            await asyncio.sleep(min(said.pause_near(usual), patience))
        else:
            raise _explain(context, choice, said)


def _explain(context: Context, choice: ModelChoice, said: replies.Refusal) -> Refusal:
    if said.status == 402 and said.type not in replies.WRONG_SETUP:
        return Refusal(402, "budget_exceeded", said.message)
    if said.type in replies.LAB_DOWN:
        return Refusal(503, said.type, "The gateway is not answering. See `fumehood logs`, then try again.")
    # A provider's words may quote the prompt, or part of its key.
    detail = f" {said.message}" if context.caller.name == OPERATOR else ""
    if said.type in replies.WRONG_SETUP:
        fix = f"Check it with `fumehood ask --model {choice.model}`."
        return Refusal(
            502, said.type, f"The model {choice.model} cannot be used ({said.type}). {fix}{detail}"
        )
    if said.is_too_long:
        message = f"This is too long for {choice.model}. Send less, or start a new thread."
        return Refusal(400, "prompt_too_long", message)
    if said.is_rate_limit:
        return Refusal(429, "model_rate_limited", f"{choice.model} is rate limited. Try again later.{detail}")
    code = "model_unavailable" if said.is_outage else "model_rejected"
    return Refusal(502, code, f"{choice.model} answered with the error {said.status}.{detail}")
