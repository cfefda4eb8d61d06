"""Model calls through the gateway: made once however many items ask, paced, and retried within bounds."""

import asyncio
import hashlib
import json
import random
import time
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import aiohttp

from fumehood_agent.pacing import Pace
from fumehood_core import wiring
from fumehood_core.addresses import open_session
from fumehood_core.errors import ItemError, PromptTooLong, SetupError
from fumehood_core.plan import Assignment, Plan
from fumehood_core.records import Usage
from fumehood_core.replies import (
    LAB_DOWN,
    WRONG_SETUP,
    Completion,
    Refusal,
    completion_of,
    refusal_of,
    usage_of,
)

Charge = Callable[[Usage], None]

REPLIES_KEPT = 2048
OUTAGE_PAUSES = (0.5, 1, 2)
LAB_PATIENCE_SECONDS = 45
"""For our own gateway or its ledger to come back."""
LAB_ATTEMPTS = 100
RATE_LIMIT_PATIENCE_SECONDS = 180
RATE_LIMIT_ATTEMPTS = 20
RATE_LIMIT_LEAST_SECONDS = 30

_OUT_OF_MONEY = ("budget_exceeded", "run_budget_exceeded")


class Models:
    def __init__(self, plan: Plan, gateway: str) -> None:
        self._session = open_session(gateway)
        self._seconds = plan.limits.model_seconds
        self._headers = {"Content-Type": "application/json", wiring.RUN_HEADER: plan.run_id}
        if plan.budget_usd is not None:
            self._headers[wiring.RUN_BUDGET_HEADER] = repr(plan.budget_usd)
        self._paces: dict[tuple[str, str], Pace] = defaultdict(lambda: Pace(plan.concurrency))
        self._calls: OrderedDict[bytes, asyncio.Task[Completion]] = OrderedDict()
        self._joined: Counter[bytes] = Counter()
        self._lab_down_since: float | None = None

    async def complete(self, assignment: Assignment, request: dict[str, Any], charge: Charge) -> Completion:
        """Of those who make one request, the first is charged. If it goes badly, the rest ask once more."""
        specialist = assignment.specialist
        request = {"model": assignment.model, "max_tokens": specialist.max_tokens, **request}
        if specialist.temperature is not None:
            request["temperature"] = specialist.temperature
        body = json.dumps(request).encode()
        digest = hashlib.sha256(assignment.key_name.encode() + body).digest()
        for _ in range(2):
            if is_own := digest not in self._calls or _went_badly(self._calls[digest], request):
                self._calls[digest] = asyncio.create_task(self._call(assignment, body, charge))
            call = self._calls[digest]
            self._calls.move_to_end(digest)
            if len(self._calls) > REPLIES_KEPT and next(iter(self._calls.values())).done():
                self._calls.popitem(last=False)
            with suppress(ItemError):
                await self._join(digest)
            if is_own or not _went_badly(call, request):
                break
        return call.result()

    async def close(self) -> None:
        for call in self._calls.values():
            call.cancel()
        await asyncio.gather(*self._calls.values(), return_exceptions=True)
        await self._session.close()

    async def _join(self, digest: bytes) -> None:
        """A call ends when nobody waits for it, so a run that is stopping buys no more answers."""
        call = self._calls[digest]
        self._joined[digest] += 1
        try:
            await asyncio.shield(call)
        finally:
            self._joined[digest] -= 1
            if not self._joined[digest]:
                del self._joined[digest]
                if call.cancel():
                    del self._calls[digest]

    async def _call(self, assignment: Assignment, body: bytes, charge: Charge) -> Completion:
        pace = self._paces[assignment.key_name, assignment.model]
        pauses = iter(OUTAGE_PAUSES)
        setbacks: Counter[str] = Counter()
        refused_since = 0.0
        while True:
            async with pace.turn():
                outcome = await self._post(assignment, body, charge, pace)
            if isinstance(outcome, Completion):
                return outcome
            setbacks[outcome.type] += 1
            if outcome.type in LAB_DOWN:
                await self._wait_for_lab(outcome, setbacks[outcome.type])
            elif outcome.type == "model_timeout":
                # Where it only stood in a slow server's queue, that queue is now shorter.
                if setbacks[outcome.type] > 1 or not pace.is_near(self._seconds):
                    raise ItemError(outcome.type, outcome.message)
            elif outcome.is_rate_limit:
                refused_since = refused_since or time.monotonic()
                if pace.refused_for > RATE_LIMIT_PATIENCE_SECONDS:
                    raise SetupError(
                        f"{assignment.model} stays rate limited. Run again later: {outcome.message}"
                    )
                has_waited = time.monotonic() - refused_since > RATE_LIMIT_LEAST_SECONDS
                if has_waited and setbacks[outcome.type] > RATE_LIMIT_ATTEMPTS:  # it is this request
                    raise _failure(assignment, outcome)
            elif outcome.is_outage and (pause := next(pauses, None)):
                await asyncio.sleep(min(outcome.pause_near(pause), 60))
            else:
                raise _failure(assignment, outcome)

    async def _wait_for_lab(self, refusal: Refusal, attempts: int) -> None:
        """Any reply stops the clock, so that short outages never add up to a long one."""
        self._lab_down_since = self._lab_down_since or time.monotonic()
        if time.monotonic() - self._lab_down_since > LAB_PATIENCE_SECONDS or attempts > LAB_ATTEMPTS:
            raise SetupError(f"{refusal.message.rstrip('.')}. See `fumehood logs`, then run again.")
        await asyncio.sleep(random.uniform(0.5, 1))

    async def _post(
        self, assignment: Assignment, body: bytes, charge: Charge, pace: Pace
    ) -> Completion | Refusal:
        headers = {**self._headers, "Authorization": f"Bearer {assignment.key}"}
        sent_at = time.monotonic()
        try:
            async with (
                asyncio.timeout(self._seconds),
                self._session.post("/v1/chat/completions", data=body, headers=headers) as response,
            ):
                data = await response.read()
        except TimeoutError:
            if pace.is_near(self._seconds):  # among quick replies, one that hangs says nothing of the load
                pace.pushed_back(sent_at)
            return Refusal(
                0,
                "model_timeout",
                f"{assignment.model} gave no whole reply in {self._seconds:g} s. "
                "Run again, or raise limits.model_seconds in the pipeline.",
            )
        except aiohttp.ClientError as error:
            return Refusal(
                0, "gateway_unavailable", f"The gateway is not answering ({type(error).__name__})."
            )
        cost_usd = float(response.headers.get(wiring.COST_HEADER, 0))
        if response.status == 200:
            self._lab_down_since = None
            pace.answered(time.monotonic() - sent_at)
            reply = json.loads(data)
            charge(usage_of(reply, cost_usd))
            return completion_of(reply)
        if cost_usd:
            charge(usage_of(None, cost_usd))
        refusal = refusal_of(response.status, response.headers, data)
        if refusal.type not in LAB_DOWN:
            self._lab_down_since = None
        if refusal.status == 429:
            pace.pushed_back(sent_at, max(refusal.retry_after or min(1 + pace.refused_for / 2, 20), 0.05))
        return refusal


def _went_badly(call: "asyncio.Task[Completion]", request: dict[str, Any]) -> bool:
    """A blind specialist's first turn serves every item of a kind, so a bad one must not be handed round."""
    if not call.done():
        return False
    if call.exception():
        return True
    reply = call.result()
    owes_a_tool_call = "tools" in request and request["messages"][-1]["role"] == "user"
    return reply.cut_off or not (reply.tool_calls or (reply.text.strip() and not owes_a_tool_call))


def _failure(assignment: Assignment, refusal: Refusal) -> Exception:
    if refusal.type in WRONG_SETUP:
        return SetupError(f"The model {assignment.model} cannot be used: {refusal.message}")
    if refusal.type in _OUT_OF_MONEY:
        return ItemError(refusal.type, refusal.message)
    if refusal.is_too_long:
        return PromptTooLong(f"The request is too long for {assignment.model}: {refusal.message}")
    code = "model_unavailable" if refusal.is_outage or refusal.is_rate_limit else "model_rejected"
    return ItemError(code, f"{assignment.model} answered {refusal.status}: {refusal.message}")
