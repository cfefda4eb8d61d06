"""What only the host may do to the memory. Corrections are a person's work, and nothing here removes them."""

from typing import Any

import psycopg

from fumehood_core.records import Correction
from fumehood_core.tenants import DEFAULT_TENANT

_MATCHES = """
    (%(run_id)s::text is null or run_id = %(run_id)s)
    and (%(sha256)s::text is null or sha256 = %(sha256)s)
    and (%(specialist)s::text is null or specialist = %(specialist)s)
"""


def count_answers(connection: psycopg.Connection[Any]) -> int:
    [(count,)] = connection.execute("select count(*) from memory.answers")
    return int(count)


def empty_memory(connection: psycopg.Connection[Any]) -> None:
    connection.execute("truncate memory.answers, memory.parts")


def forget(
    connection: psycopg.Connection[Any],
    run_id: str | None = None,
    sha256: str | None = None,
    specialist: str | None = None,
) -> int:
    """Removes the answers that match all that is given, with the work behind them. Returns how many."""
    wanted = {"run_id": run_id, "sha256": sha256, "specialist": specialist}
    with connection.transaction():
        connection.execute(f"delete from memory.parts where {_MATCHES}", wanted)
        return connection.execute(f"delete from memory.answers where {_MATCHES}", wanted).rowcount


def save_correction(
    connection: psycopg.Connection[Any], sha256: str, correction: Correction, tenant: str = DEFAULT_TENANT
) -> None:
    connection.execute(
        "insert into corrections.corrections (sha256, correction, tenant) values (%s, %s, %s)",
        [sha256, correction.model_dump_json(), tenant],
    )
