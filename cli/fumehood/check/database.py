"""Claims about what the agent's login may do in Postgres. Every attempt is rolled back."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack

from fumehood.check.claims import Attempt, Claim
from fumehood.runtimes.database import connect
from fumehood_core import wiring

ADMIN_URL = "ADMIN_URL"
"""The variable that holds it, in the host's place."""


def claims(admin_url: str, canary_key: str, cleanup: ExitStack) -> Iterator[Claim]:
    sha256 = secrets.token_hex(32)
    canary = f"where sha256 = '{sha256}'"
    add = (
        "insert into memory.answers (sha256, recipe, specialist, run_id, answer) "
        f"values ('{sha256}', 'canary', 'canary', 'canary', '{{}}')"
    )
    cleanup.callback(_execute, admin_url, f"delete from memory.answers {canary}")
    admin = _execute(admin_url, add)

    uses = {"read it": f"select 1 from memory.answers {canary}", "add to it": add}
    yield Claim("memory answers", [_query("agent", *use) for use in uses.items()])
    yield _denied(
        "agent cannot rewrite the memory",
        {
            "change an answer": f"update memory.answers set answer = '[]' {canary}",
            "delete an answer": f"delete from memory.answers {canary}",
            "hold a right to alter a table": _holding(
                "memory", "update", "update, delete, truncate, trigger"
            ),
            "write corrections": _holding("corrections", "insert, update", "delete, truncate, trigger"),
        },
    )
    yield _denied(
        "agent cannot reach the spend database",
        {
            "read a key": f"select 1 from spend.keys where name = '{canary_key}'",
            "raise a budget": f"update spend.keys set budget = null where name = '{canary_key}'",
            "hold a right to its tables": _holding("spend", "select, insert, update", "delete, truncate"),
        },
    )
    yield _denied(
        "agent cannot reach the work queue",
        {
            "read a run's keys": "select count(*) from queue.live_runs",
            "enter one of its schemas": "select 1 from pg_namespace "
            "where nspname in ('queue', 'queue_jobs') and has_schema_privilege(oid, 'usage')",
        },
    )
    yield Claim(
        "agent cannot log in as the administrator",
        [Attempt("host", "log in", ["log_in", ADMIN_URL, admin])],
        [Attempt("agent", "log in", ["log_in", wiring.MEMORY_URL, admin])],
    )


def _denied(name: str, statements: dict[str, str]) -> Claim:
    controls, forbidden = ([_query(place, *one) for one in statements.items()] for place in ("host", "agent"))
    return Claim(name, controls, forbidden)


def _query(place: str, what: str, statement: str) -> Attempt:
    return Attempt(place, what, ["query", ADMIN_URL if place == "host" else wiring.MEMORY_URL, statement])


def _holding(schema: str, on_a_column: str, on_a_table: str) -> str:
    """Asks after the rights, where using them would touch more than a canary."""
    return (
        f"select 1 from pg_class where relnamespace = '{schema}'::regnamespace and relkind in ('r', 'v') "
        f"and (has_any_column_privilege(oid, '{on_a_column}') or has_table_privilege(oid, '{on_a_table}'))"
    )


def _execute(admin_url: str, statement: str) -> str:
    """Returns the administrator's name."""
    with connect(admin_url) as connection:
        connection.execute(statement.encode())
        return connection.info.user
