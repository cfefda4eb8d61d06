"""One model call: reserve its worst case, send it down a lane, and settle at what it cost."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Send

from fumehood_core import wiring
from fumehood_gateway import full_lane, short_lane
from fumehood_gateway.bodies import Body
from fumehood_gateway.catalog import Catalog, Model
from fumehood_gateway.proxy import Proxy
from fumehood_gateway.refusals import Refusal
from fumehood_gateway.replies import Reply
from fumehood_kb.keys import MOST_USD, format_usd, to_nanos
from fumehood_kb.ledger import Ledger, OverBudget, RunCap, VirtualKey

FEWEST_TOKENS = 16
log = logging.getLogger("gateway")


@dataclass
class Call:
    key: VirtualKey
    model: Model
    body: Body
    reservation: str
    reserved: int


@dataclass
class Calls:
    catalog: Catalog
    ledger: Ledger
    proxy: Proxy
    lane: short_lane.ShortLane

    async def admit(self, key: VirtualKey, request: Request, body: Body) -> Call:
        model = self.catalog.find(body["model"], key.rights)
        run = _run_cap(request)
        first = model.deployments[0]
        may_shorten = "messages" in body and "max_tokens" not in body
        body = {**body, "model": model.name}
        if "messages" in body:
            wanted = body.get("max_tokens", first.default_max_tokens)
            body["max_tokens"] = min(wanted, first.most_output_tokens or wanted)
        while True:
            worst = model.worst_case(body)
            try:
                async with _while_connected(request):
                    return Call(key, model, body, await self.ledger.reserve(key, worst, run), worst)
            except OverBudget as over:
                # A caller who named no cap gets as long an answer as the money allows.
                if not may_shorten or body["max_tokens"] <= FEWEST_TOKENS:
                    raise _over_budget(over, key, worst) from over
                body["max_tokens"] //= 2

    async def make(self, call: Call, request: Request, send: Send) -> None:
        cost = call.reserved  # whatever goes wrong, unless we learn better
        try:
            reply = await self._send_adapting(call, request, send)
            if reply.usage:
                deployments = {deployment.id: deployment for deployment in call.model.deployments}
                cost = deployments.get(reply.deployment_id or "", call.model.deployments[0]).cost(reply.usage)
        except Refusal as refusal:
            cost = cost if refusal.maybe_billed else 0
            refusal.message = call.model.hide_secrets(refusal.message)
            refusal.headers[wiring.COST_HEADER] = format_usd(cost)
            log.warning("%s on %s: %s %s", call.key.name, call.model.name, refusal.status, refusal.type)
            raise
        finally:
            await self.ledger.settle(call.reservation, cost)
        if call.body.get("stream"):
            await send({"type": "http.response.body", "body": reply.body})
        else:
            headers = {wiring.COST_HEADER: format_usd(cost), "content-type": "application/json"}
            await Response(reply.body, headers=headers)(request.scope, request.receive, send)

    async def _send_adapting(self, call: Call, request: Request, send: Send) -> Reply:
        """Not a retry: a call is sent again only if it was refused for a parameter, without that one."""
        while True:
            body = call.model.quirks.adapt(call.body)
            try:
                if not short_lane.can_take(body, call.model, call.key.rights):
                    return await full_lane.send_through(self.proxy, call.key, request, body, send)
                async with _while_connected(request):
                    return await self.lane.send(call.model.deployments[0], body)
            except Refusal as refusal:
                if not call.model.quirks.learn(body, refusal):
                    raise


@asynccontextmanager
async def _while_connected(request: Request) -> AsyncIterator[None]:
    """The body has been read, so the next message can only say that the caller has left."""
    watching = True
    try:
        async with asyncio.timeout(None) as scope:
            leaving = asyncio.ensure_future(request.receive())
            leaving.add_done_callback(lambda _: scope.reschedule(0) if watching else None)
            try:
                yield
            finally:
                watching = False
                leaving.cancel()
    except TimeoutError as error:
        raise ClientDisconnect from error


def _run_cap(request: Request) -> RunCap | None:
    typed = request.headers.get(wiring.RUN_BUDGET_HEADER)
    if typed is None:
        return None
    try:
        usd = float(typed)
    except ValueError:
        usd = math.nan
    run = request.headers.get(wiring.RUN_HEADER, "")
    if not (usd >= 0 and 0 < len(run) <= 200):
        message = (
            f"{wiring.RUN_BUDGET_HEADER} needs an amount in USD, and a run's name in {wiring.RUN_HEADER}."
        )
        raise Refusal(400, "invalid_request", message)
    return RunCap(run, to_nanos(min(usd, MOST_USD)))


def _over_budget(over: OverBudget, key: VirtualKey, worst: int) -> Refusal:
    sums = f"has ${format_usd(over.left)} left, and this call could cost ${format_usd(worst)}"
    if over.budget == "run":
        return Refusal(402, "run_budget_exceeded", f"The run's budget {sums}. Raise --budget to go on.")
    fix = f"Raise its max_budget in gateway/agents.yaml, or run `fumehood keys --reset {key.name}`."
    return Refusal(402, "budget_exceeded", f"The budget of the key {key.name!r} {sums}. {fix}")
