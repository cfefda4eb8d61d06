"""The gateway's side of the spend database: find a key, reserve before a call, settle after it."""

import asyncio
import contextlib
import itertools
import json
import secrets
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from weakref import WeakValueDictionary

import psycopg

from fumehood_core.batching import Batcher
from fumehood_kb.keys import BALANCES, Balance, Rights

PATIENCE_SECONDS = 5
POLL_SECONDS = 0.5
"""Refunds at other gateways, and the database's return, are noticed this often."""


class LedgerUnavailable(Exception):
    pass


class StaleKey(Exception):
    """The key was changed or revoked after it was looked up."""


@dataclass
class OverBudget(Exception):
    budget: Literal["key", "run"]
    left: int


@dataclass(frozen=True)
class VirtualKey:
    name: str
    revision: int
    rights: Rights


class RunCap(NamedTuple):
    id: str
    budget: int


class _Claim(NamedTuple):
    reservation: str
    key: str
    revision: int
    amount: int
    run: str | None = None
    run_budget: int | None = None


class Ledger:
    """Amounts are billionths of a dollar. Concurrent callers share one round trip and one commit."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._name = f"gateway-{secrets.token_hex(8)}"
        self._numbers = itertools.count()
        self._connection: psycopg.AsyncConnection[Any] | None = None
        self._using_connection = asyncio.Lock()
        self._batcher: Batcher[_Claim | None, Any] = Batcher(self._exchange, most=1024)
        self._unsettled: dict[str, int] = {}
        self._refunded = asyncio.Event()
        self._retry: asyncio.TimerHandle | None = None
        self._queues: WeakValueDictionary[tuple[str, RunCap | None], asyncio.Lock] = WeakValueDictionary()

    async def find_key(self, secret_hash: str) -> VirtualKey | None:
        query = "SELECT name, revision, rights FROM spend.keys WHERE secret_hash = %s"
        row = await self._fetch(query, [secret_hash])
        return VirtualKey(row[0], row[1], Rights(**row[2])) if row else None

    async def balance(self, key: VirtualKey) -> Balance:
        return Balance(*await self._fetch(f"{BALANCES} WHERE name = %s", [key.name]))

    async def reserve(self, key: VirtualKey, amount: int, run: RunCap | None = None) -> str:
        """Charges `amount` until the reservation is settled. Waits while refunds could make room for it."""
        claim = _Claim(f"{self._name}-{next(self._numbers)}", key.name, key.revision, amount, *(run or ()))
        queue = self._queues.setdefault((key.name, run), asyncio.Lock())
        try:
            if queue.locked() or not await self._claim(claim):
                async with queue:  # in order, so that small calls cannot starve a large one
                    await self._wait_for_room(claim)
        except (asyncio.CancelledError, LedgerUnavailable):
            self._unsettled[claim.reservation] = 0  # it may have been granted all the same
            self._flush()
            raise
        return claim.reservation

    async def settle(self, reservation: str, cost: int) -> None:
        """Never fails. While the database is away, the reservation stands and this is retried."""
        self._unsettled[reservation] = cost
        with contextlib.suppress(LedgerUnavailable):
            await self._batcher.submit(None)

    async def close(self) -> None:
        await self._batcher.flush()
        if self._retry:
            self._retry.cancel()
        await self._disconnect()

    async def _wait_for_room(self, claim: _Claim) -> None:
        self._refunded.clear()
        while not await self._claim(claim):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._refunded.wait()
            self._refunded.clear()

    async def _claim(self, claim: _Claim) -> bool:
        verdict, left = await self._batcher.submit(claim)
        if verdict == "stale_key":
            raise StaleKey
        if verdict in ("over_key", "over_run"):
            raise OverBudget(verdict.removeprefix("over_"), left)
        return bool(verdict == "granted")

    def _flush(self) -> None:
        self._batcher.submit(None).add_done_callback(lambda sent: sent.exception())

    async def _exchange(self, batch: list[_Claim | None]) -> list[Any]:
        """None asks only that what is unsettled be sent."""
        settlements = dict(self._unsettled)
        claims = [claim for claim in batch if claim and claim.reservation not in settlements]
        if not claims and not settlements:
            return [None] * len(batch)
        # A lost connection may or may not have committed, so a second try first cancels its claims.
        repeated = settlements | {claim.reservation: 0 for claim in claims}
        try:
            (verdicts,) = await self._fetch(
                "SELECT spend.exchange(%s, %s)",
                [json.dumps(settlements), json.dumps(claims)],
                on_second_try=[json.dumps(repeated), json.dumps(claims)],
            )
        except LedgerUnavailable:
            if self._retry:
                self._retry.cancel()
            self._retry = asyncio.get_running_loop().call_later(POLL_SECONDS, self._flush)
            raise
        for reservation in settlements:
            del self._unsettled[reservation]
        if settlements:
            self._refunded.set()
        by_claim = dict(zip(claims, verdicts, strict=True))
        return [claim and by_claim.get(claim) for claim in batch]

    async def _fetch(self, query: str, values: list[str], on_second_try: list[str] | None = None) -> Any:
        async with self._using_connection:
            if self._connection:
                # After a restart of Postgres, only using the old connection shows that it is gone.
                with contextlib.suppress(LedgerUnavailable):
                    return await self._try(query, values)
            return await self._try(query, on_second_try or values)

    async def _try(self, query: str, values: list[str]) -> Any:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                self._connection = self._connection or await psycopg.AsyncConnection.connect(
                    self._url, autocommit=True, application_name=self._name, prepare_threshold=0
                )
                return await (await self._connection.execute(query, values)).fetchone()
        except (psycopg.Error, TimeoutError) as error:
            await self._disconnect()
            raise LedgerUnavailable(str(error).partition("\n")[0] or "it does not answer") from error

    async def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()
