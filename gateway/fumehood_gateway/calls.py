"""One model call: reserve its worst case, send it down a lane, and settle at what it cost."""

import asyncio
import logging
import math
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message, Send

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
_CUT_OFF = re.compile(rb'"finish_reason"\s*:\s*"length"')  # inside a string, these quotes would be escaped
_CAP_TOO_LOW = re.compile(r"max_(completion_|output_)?tokens")
log = logging.getLogger("gateway")


@dataclass
class Call:
    key: VirtualKey
    model: Model
    body: Body
    reservation: str
    reserved: int
    shortfall: Refusal | None = None
    """Set if max_tokens was lowered to the money left: what to say if the answer needs more."""


@dataclass
class Calls:
    catalog: Catalog
    ledger: Ledger
    proxy: Proxy
    lane: short_lane.ShortLane
    _last_turns: WeakValueDictionary[tuple[str, RunCap | None], asyncio.Lock] = field(
        default_factory=WeakValueDictionary
    )

    async def admit(self, key: VirtualKey, request: Request, body: Body) -> Call:
        model = self.catalog.find(body["model"], key.rights)
        run = _run_cap(request)
        first = model.deployments[0]
        body = {**body, "model": model.name}
        if "messages" in body:
            wanted = body.get("max_tokens", first.default_max_tokens)
            body["max_tokens"] = min(wanted, first.most_output_tokens or wanted)
        async with _while_connected(request):
            with suppress(OverBudget):
                worst = model.worst_case(body)
                return Call(key, model, body, await self.ledger.reserve(key, worst, run), worst)
            # One at a time, or each settlement would send every waiting call back to the ledger.
            async with self._last_turns.setdefault((key.name, run), asyncio.Lock()):
                return await self._fit(key, model, body, run)

    async def _fit(self, key: VirtualKey, model: Model, body: Body, run: RunCap | None) -> Call:
        """Into the last of a budget: by a closer bound on the prompt, and then by a lower cap."""
        shortfall = None
        while True:
            worst = model.worst_case(body, closely=True)
            try:
                return Call(key, model, body, await self.ledger.reserve(key, worst, run), worst, shortfall)
            except OverBudget as over:
                tokens = body.get("max_tokens", 0)
                # Calls that settled meanwhile may have taught a closer bound.
                if (worst := model.worst_case(body, closely=True)) <= over.left:
                    continue
                least = model.worst_case({**body, "max_tokens": FEWEST_TOKENS}, closely=True)
                if tokens <= FEWEST_TOKENS or least > over.left:
                    state = f"has ${format_usd(over.left)} left, and this call could cost more"
                    raise _over_budget(over, key, state) from over
                # This claims all that is left, so it is granted only once the calls in flight have settled.
                spare = (tokens - FEWEST_TOKENS) * (over.left - least) // (worst - least)
                body["max_tokens"] = FEWEST_TOKENS + spare
                shortfall = _over_budget(over, key, "ran out before the answer was finished")

    async def make(self, call: Call, request: Request, send: Send) -> None:
        cost = call.reserved  # whatever goes wrong, unless we learn better
        held: list[Message] = []

        async def hold(message: Message) -> None:
            """A stream that the budget may cut off is not begun until it is known to be whole."""
            held.append(message)

        try:
            reply = await self._send_adapting(call, request, hold if call.shortfall else send)
            if reply.usage:
                deployments = {deployment.id: deployment for deployment in call.model.deployments}
                answered_by = deployments.get(reply.deployment_id or "", call.model.deployments[0])
                answered_by.learn(call.body, reply.usage)
                cost = answered_by.cost(reply.usage)
            if call.shortfall and any(
                map(_CUT_OFF.search, [reply.body, *(m.get("body", b"") for m in held)])
            ):
                raise replace(call.shortfall, maybe_billed=True)
        except Refusal as refusal:
            cost = cost if refusal.maybe_billed else 0
            refusal.message = call.model.hide_secrets(refusal.message)
            refusal.headers[wiring.COST_HEADER] = format_usd(cost)
            log.warning("%s on %s: %s %s", call.key.name, call.model.name, refusal.status, refusal.type)
            raise
        finally:
            await self.ledger.settle(call.reservation, cost)
        for message in held:
            await send(message)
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
                if call.model.quirks.learn(body, refusal):
                    continue
                # A reasoning model may refuse a low cap, where others cut the answer off.
                if (
                    call.shortfall
                    and refusal.type == "provider_error"
                    and _CAP_TOO_LOW.search(refusal.message)
                ):
                    raise replace(call.shortfall, maybe_billed=refusal.maybe_billed) from refusal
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


def _over_budget(over: OverBudget, key: VirtualKey, state: str) -> Refusal:
    if over.budget == "run":
        return Refusal(402, "run_budget_exceeded", f"The run's budget {state}. Raise --budget to go on.")
    fix = f"Raise its max_budget in gateway/agents.yaml, or run `fumehood keys --reset {key.name}`."
    return Refusal(402, "budget_exceeded", f"The budget of the key {key.name!r} {state}. {fix}")
