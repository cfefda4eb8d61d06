"""Virtual keys as Postgres holds them. The host writes them; the gateway can only read."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from psycopg import Connection

NANOS_PER_USD = 10**9
MOST_USD = 10**9
"""Keeps every sum within a bigint."""

BALANCES = "SELECT name, revoked, budget, spent, reserved, resets_at FROM spend.balances"


def to_nanos(usd: float) -> int:
    return round(usd * NANOS_PER_USD)


def format_usd(nanos: int) -> str:
    """Exact, and never in scientific notation."""
    return f"{nanos // NANOS_PER_USD}.{nanos % NANOS_PER_USD:09}".rstrip("0").rstrip(".")


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@dataclass(frozen=True)
class Rights:
    models: list[str]
    aliases: dict[str, str]
    tools: list[str] | None = None
    """None allows every tool of the sandbox, and none outside."""
    rpm_limit: int | None = None
    tpm_limit: int | None = None
    max_parallel_requests: int | None = None

    @property
    def rate_limited(self) -> bool:
        return bool(self.rpm_limit or self.tpm_limit or self.max_parallel_requests)


@dataclass(frozen=True)
class KeyDefinition:
    name: str
    secret_hash: str
    rights: Rights
    budget: int | None = None
    period_seconds: int | None = None


@dataclass(frozen=True)
class Balance:
    name: str
    revoked: bool
    budget: int | None
    spent: int
    reserved: int
    resets_at: datetime | None

    @property
    def left(self) -> int | None:
        return None if self.budget is None else max(self.budget - self.spent - self.reserved, 0)


_APPLY = """
WITH wanted AS (
    SELECT * FROM jsonb_to_recordset(%s)
    AS (name text, secret_hash text, rights jsonb, budget bigint, period_seconds bigint)
), written AS (
    INSERT INTO spend.keys AS known (name, secret_hash, rights, budget, period)
    SELECT name, secret_hash, rights, budget, make_interval(secs => period_seconds) FROM wanted
    EXCEPT SELECT name, secret_hash, rights, budget, period FROM spend.keys
    ON CONFLICT (name) DO UPDATE
    SET secret_hash = excluded.secret_hash, rights = excluded.rights, budget = excluded.budget,
        period = excluded.period, revision = known.revision + 1
    RETURNING name, CASE revision WHEN 1 THEN 'created' ELSE 'updated' END
), revoked AS (
    UPDATE spend.keys SET secret_hash = NULL, revision = revision + 1
    WHERE secret_hash IS NOT NULL AND name NOT IN (SELECT name FROM wanted)
    RETURNING name, 'revoked'
)
SELECT * FROM written UNION ALL SELECT * FROM revoked
"""


def apply_keys(conn: "Connection[Any]", keys: Sequence[KeyDefinition]) -> dict[str, str]:
    """Makes these the only working keys. Says which were `created`, `updated` and `revoked`."""
    from psycopg.types.json import Jsonb

    with conn.transaction():
        conn.execute("SELECT spend.take_turn()")
        return dict(conn.execute(_APPLY, [Jsonb([asdict(key) for key in keys])]).fetchall())


def balances(conn: "Connection[Any]") -> list[Balance]:
    return [Balance(*row) for row in conn.execute(f"{BALANCES} ORDER BY name")]


def reset_spend(conn: "Connection[Any]", name: str) -> None:
    with conn.transaction():
        conn.execute("SELECT spend.start_period(%s, now())", [name])
