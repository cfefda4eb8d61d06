"""Finds out whose key a request bears, and counts the request. Postgres counts for all the workers."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg_pool import AsyncConnectionPool

from fumehood_assistant.api.responses import RateLimited
from fumehood_assistant.errors import Refusal
from fumehood_assistant.zone import Zone, open_pool
from fumehood_core.assistant.callers import Caller
from fumehood_kb.users import hash_of

WRONG_KEYS_PER_MINUTE = 30
WATCH_SECONDS = 0.5


def wrong_key() -> Refusal:
    return Refusal(
        401, "invalid_api_key", "Send `Authorization: Bearer KEY`, with a key from `fumehood users add`."
    )


class Keys:
    def __init__(self, zone: Zone, requests_per_minute: int) -> None:
        self._zone, self._requests_per_minute = zone, requests_per_minute
        self._watched: dict[asyncio.Event, bytes] = {}

    async def admit(self, key: str) -> Caller:
        """Wrong keys never lock out a right one: behind a proxy, all callers look alike."""
        if not key:
            raise wrong_key()
        [(tenant, name, role, requests, seconds)] = await ask(
            self._zone, "select * from users.admit(%s)", hash_of(key)
        )
        if name is None:
            if requests > WRONG_KEYS_PER_MINUTE:
                raise RateLimited("This key is wrong, as too many have been this minute.", seconds)
            raise wrong_key()
        if requests > self._requests_per_minute:
            raise RateLimited(f"A user may make {self._requests_per_minute} requests a minute.", seconds)
        return Caller(name=name, tenant=tenant, role=role)

    @contextmanager
    def revocation(self, key: str) -> Iterator[asyncio.Event]:
        revoked = asyncio.Event()
        self._watched[revoked] = hash_of(key)
        try:
            yield revoked
        finally:
            del self._watched[revoked]

    async def watch_for_revocations(self) -> None:
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            if not (hashes := list(set(self._watched.values()))):
                continue
            with suppress(psycopg.OperationalError):  # meanwhile no message is admitted
                gone = {row[0] for row in await ask(self._zone, "select users.revoked(%s)", hashes)}
                for revoked, key_hash in self._watched.items():
                    if key_hash in gone:
                        revoked.set()


async def ask(zone: Zone, query: str, *parameters: object) -> list[Any]:
    async with (await zone.part(_own_pool)).connection() as connection:
        return await (await connection.execute(query.encode(), parameters)).fetchall()


async def _own_pool(zone: Zone) -> AsyncConnectionPool[psycopg.AsyncConnection[Any]]:
    """Apart from the zone's own, so that a busy worker still answers at once."""
    return await open_pool(zone, size=1)
