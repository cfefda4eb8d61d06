"""The work queue: Procrastinate, in a schema of its own. A job is one batch of one run."""

import hashlib
import logging
from typing import Any

import procrastinate
import psycopg
from procrastinate.schema import SchemaManager
from psycopg import sql

TASK = "batch"
HEARTBEAT_SECONDS = 2
CUT_OFF_SECONDS = 30
"""A worker that cannot reach the lab for this long drops its work. A busy gateway is quicker than that."""
LOST_SECONDS = CUT_OFF_SECONDS + 2 * HEARTBEAT_SECONDS
"""A worker that is silent for this long has dropped it, so another may take it without paying twice."""

UNREACHABLE = (procrastinate.exceptions.ConnectorException, psycopg.OperationalError)

_INSTALL_LOCK = 0x71756575


def queue_of(input_folder: str) -> str:
    """Each input folder has a queue, because a worker's agent may read only the one that it was given."""
    return hashlib.sha256(input_folder.encode()).hexdigest()[:16]


def open_app(url: str, name: str) -> procrastinate.App:
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # it reports each try to reconnect
    options = {"options": "-c search_path=queue_jobs", "application_name": name, "connect_timeout": 5}
    return procrastinate.App(
        connector=procrastinate.PsycopgConnector(conninfo=url, kwargs=options, min_size=1, max_size=2)
    )


def install(connection: psycopg.Connection[Any], worker_login: str) -> None:
    """Done at first use. A run puts back any job that is lost, so an upgrade simply starts afresh."""
    tables = SchemaManager.get_schema()
    version = hashlib.sha256(tables.encode()).hexdigest()
    connection.execute("select pg_advisory_xact_lock(%s)", [_INSTALL_LOCK])
    [(installed,)] = connection.execute(
        "select obj_description(to_regnamespace('queue_jobs'), 'pg_namespace')"
    )
    if installed == version:
        return
    if installed:
        connection.execute("drop schema queue_jobs cascade")
    connection.execute("create schema queue_jobs; set local search_path = queue_jobs")
    connection.execute(tables)
    rights = sql.SQL("""
        grant usage on schema queue_jobs to {login};
        grant usage on all sequences in schema queue_jobs to {login};
        grant select, insert, update, delete on all tables in schema queue_jobs to {login};
        comment on schema queue_jobs is {version}
    """)
    connection.execute(rights.format(login=sql.Identifier(worker_login), version=version))


def describe(connection: psycopg.Connection[Any]) -> str | None:
    """None if there is neither a worker nor a run."""
    if connection.execute("select to_regclass('queue_jobs.procrastinate_jobs')").fetchone() == (None,):
        return None
    [(workers, runs, waiting, in_hand)] = connection.execute(
        """
        select (select count(*) from queue_jobs.procrastinate_workers
                where last_heartbeat > now() - make_interval(secs => %s)),
               (select count(*) from queue.live_runs),
               count(*) filter (where status = 'todo'),
               count(*) filter (where status = 'doing')
        from queue_jobs.procrastinate_jobs where args ->> 'run' in (select id from queue.live_runs)
        """,
        [LOST_SECONDS],
    )
    counts = f"workers: {workers}, runs: {runs}, batches waiting: {waiting}, in hand: {in_hand}"
    return counts if workers or runs else None
