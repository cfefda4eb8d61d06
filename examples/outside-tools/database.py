"""Reads a Postgres database. The login's own grants decide what it can see."""

import json
import sys

import psycopg
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from psycopg.rows import dict_row

from fumehood_core.tool_server import required, serve_tools

DATABASE = required("DATABASE_URL")
ROWS = 100
SESSION = "-c default_transaction_read_only=on -c statement_timeout=10s"

server = MCPServer("database")


@server.tool(structured_output=False)
def query(sql: str) -> str:
    """Runs one SELECT in PostgreSQL. information_schema.columns lists the tables."""
    try:
        # A cursor on the server takes one query and no other statement, and sends only the rows asked for.
        with (
            psycopg.connect(DATABASE, options=SESSION) as db,
            db.cursor("found", row_factory=dict_row) as cursor,
        ):
            rows = cursor.execute(sql.encode()).fetchmany(ROWS + 1)
    except psycopg.Error as error:
        raise ToolError(error.diag.message_primary or "The database cannot be reached.") from error
    lines = [json.dumps(row, default=str, ensure_ascii=False) for row in rows[:ROWS]]
    return "\n".join([*lines, f"[Only the first {ROWS} rows.]"] if rows[ROWS:] else lines) or "No rows."


with psycopg.connect(DATABASE) as connection:
    if connection.info.parameter_status("is_superuser") == "on":
        sys.exit(
            "A superuser's SELECT can read the server's files. Use a login that may only read some tables."
        )
serve_tools(server, required("DATABASE_TOKEN"), 4104)
