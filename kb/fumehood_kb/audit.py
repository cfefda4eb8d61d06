"""Reads the audit. Only the host can: the assistant zone's login may only add to it."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import psycopg
from psycopg import sql
from psycopg.rows import dict_row

_NEWEST = sql.SQL("""
    select * from (
        select id, at, tenant, user_name as "user", role, thread_id as thread, event, tool, details
        from audit.events
    ) as events where {} order by id desc limit %(limit)s
""")


def read_audit(
    connection: psycopg.Connection[Any], equal: Mapping[str, str], since: datetime | None, limit: int | None
) -> Iterator[dict[str, Any]]:
    """The newest `limit` events whose columns are `equal`, oldest first."""
    tests = [sql.SQL("{} = {}").format(sql.Identifier(name), sql.Placeholder(name)) for name in equal]
    where = sql.SQL(" and ").join([sql.SQL("at >= %(since)s" if since else "true"), *tests])
    query = sql.SQL("select * from ({}) as newest order by id").format(_NEWEST.format(where))
    with connection.cursor("audit", row_factory=dict_row) as cursor:
        yield from cursor.execute(query, {**equal, "since": since, "limit": limit})
