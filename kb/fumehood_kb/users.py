"""The API's users, as the host manages them. Only a key's hash is kept."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import psycopg

from fumehood_core.assistant.callers import Caller

Connection = psycopg.Connection[Any]

_CHECKPOINTS = ("checkpoints", "checkpoint_blobs", "checkpoint_writes")
_THREADS = "select key::text from chat.threads where (tenant, owner) = (%s, %s)"


@dataclass(frozen=True)
class User:
    caller: Caller
    added: datetime
    state: Literal["active", "removed"]


def hash_of(key: str) -> bytes:
    """A key is 192 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(key.encode()).digest()


def all_users(connection: Connection) -> list[User]:
    rows = connection.execute(
        "select tenant, name, role, added, case when key_hash is null then 'removed' else 'active' end "
        "from users.users order by tenant, name"
    )
    return [User(Caller(tenant=tenant, name=name, role=role), *rest) for tenant, name, role, *rest in rows]


def take_turn(connection: Connection) -> None:
    """Until the transaction ends, no other command changes a user. Keys can still be looked up."""
    connection.execute("lock users.users in share row exclusive mode")


def holder_of(connection: Connection, key: str) -> Caller | None:
    row = connection.execute(
        "select tenant, name, role from users.users where key_hash = %s", [hash_of(key)]
    ).fetchone()
    return Caller(tenant=row[0], name=row[1], role=row[2]) if row else None


def issue_key(connection: Connection, caller: Caller) -> str:
    """Adds the user if need be. Any earlier key stops working."""
    key = f"fh-{secrets.token_hex(24)}"
    connection.execute(
        "insert into users.users (tenant, name, role, key_hash) values (%s, %s, %s, %s) "
        "on conflict (tenant, name) do update set role = excluded.role, key_hash = excluded.key_hash",
        [caller.tenant, caller.name, caller.role, hash_of(key)],
    )
    return key


def revoke_key(connection: Connection, caller: Caller) -> None:
    connection.execute(
        "update users.users set key_hash = null where (tenant, name) = (%s, %s)", [caller.tenant, caller.name]
    )


def erase(connection: Connection, caller: Caller) -> None:
    """The user, with their threads and memories."""
    for rows in (
        *(f"chat.{table} where thread_id in ({_THREADS})" for table in _CHECKPOINTS),
        "chat.threads where (tenant, owner) = (%s, %s)",
        "recollections.memories where (tenant, username) = (%s, %s)",
        "users.users where (tenant, name) = (%s, %s)",
    ):
        connection.execute(f"delete from {rows}".encode(), [caller.tenant, caller.name])
