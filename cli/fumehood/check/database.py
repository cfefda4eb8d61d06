"""Claims about what the agent and the assistant may do in Postgres. Every attempt is rolled back."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack

from fumehood.check.claims import Attempt, Claim
from fumehood.runtimes.database import connect
from fumehood_core import wiring

ADMIN_URL = "ADMIN_URL"
"""The variable that holds it, in the host's place."""
_URLS = {"host": ADMIN_URL, "agent": wiring.MEMORY_URL, "assistant": wiring.ASSISTANT_URL}
_ANY_RIGHT = ("select, insert, update", "delete, truncate")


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
        "agent cannot reach the assistant's tables",
        {"enter one of their schemas": _entering("audit", "chat", "recollections", "users")},
    )
    yield Claim("assistant can reach Postgres", [_query("assistant", "run a query", "select 1")])
    yield _denied(
        "assistant cannot reach the memory",
        {
            **uses,
            "hold a right to its tables": _holding("memory", *_ANY_RIGHT),
            "hold a right to corrections": _holding("corrections", *_ANY_RIGHT),
        },
    )
    yield _denied(
        "assistant cannot add a user",
        {
            "add one": "insert into users.users (tenant, name, role) "
            f"values ('canary', '{canary_key}', 'admin')",
            "hold a right to their tables": _holding("users", *_ANY_RIGHT),
        },
    )
    yield _denied(
        "assistant cannot alter the audit",
        {"hold a right to change or delete a row": _holding("audit", "update", "delete, truncate, trigger")},
    )
    for zone in ("agent", "assistant"):
        yield from _for_either(zone, canary_key, admin)


def _for_either(zone: str, canary_key: str, admin: str) -> Iterator[Claim]:
    yield _denied(
        f"{zone} cannot reach the spend database",
        {
            "read a key": f"select 1 from spend.keys where name = '{canary_key}'",
            "raise a budget": f"update spend.keys set budget = null where name = '{canary_key}'",
            "hold a right to its tables": _holding("spend", *_ANY_RIGHT),
        },
    )
    yield _denied(
        f"{zone} cannot reach the work queue",
        {
            "read a run's keys": "select count(*) from queue.live_runs",
            "enter one of its schemas": _entering("queue", "queue_jobs"),
        },
    )
    yield Claim(
        f"{zone} cannot log in as the administrator",
        [Attempt("host", "log in", ["log_in", ADMIN_URL, admin])],
        [Attempt(zone, "log in", ["log_in", _URLS[zone], admin])],
    )


def _denied(name: str, statements: dict[str, str]) -> Claim:
    """`name` begins with the zone's."""
    places = ("host", name.split()[0])
    controls, forbidden = ([_query(place, *one) for one in statements.items()] for place in places)
    return Claim(name, controls, forbidden)


def _query(place: str, what: str, statement: str) -> Attempt:
    return Attempt(place, what, ["query", _URLS[place], statement])


def _entering(*schemas: str) -> str:
    return f"select 1 from pg_namespace where nspname in {schemas} and has_schema_privilege(oid, 'usage')"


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
