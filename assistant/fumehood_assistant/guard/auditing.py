"""Adds to the audit table, which the zone can neither read nor alter."""

import json
from typing import Any

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_core.terminal import inert

_ADD = """
    insert into audit.events (tenant, user_name, role, thread_id, event, tool, details)
    values (%s, %s, %s, %s, %s, %s, %s)
"""


async def audit(context: Context, event: str, tool: str | None = None, **details: Any) -> None:
    """Call it before acting: it raises if it cannot write. Give it no message's text."""
    import psycopg

    caller = context.caller
    names = (caller.tenant, caller.name, caller.role, context.thread_id, event, tool)
    row = [*(name and inert(name) for name in names), json.dumps(_finite(details))]
    try:
        async with (await context.zone.database()).connection() as connection:
            await connection.execute(_ADD, row)
    except psycopg.Error as error:
        message = "The audit cannot be written, so this goes no further. See `fumehood logs`, then try again."
        raise Refusal(503, "audit_unavailable", message) from error


def _finite(details: dict[str, Any]) -> Any:
    """A model may write NaN, which Postgres does not take for JSON."""
    return json.loads(json.dumps(details, default=str), parse_constant=str)
