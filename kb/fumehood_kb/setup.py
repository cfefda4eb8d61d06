"""Brings a database up to date: each zone's login, then the numbered migrations."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import make_conninfo

from fumehood_core.errors import SetupError

MIGRATIONS = Path(__file__).parent / "migrations"
ZONES = ("agent", "assistant", "gateway", "worker")
OWN_DATABASE = "fumehood"
_SETUP_LOCK = 0x66756D65


def prepare(admin_url: str, passwords: Mapping[str, str]) -> dict[str, str]:
    """Returns each zone's login name."""
    try:
        with psycopg.connect(admin_url, connect_timeout=10) as connection:
            connection.execute("select pg_advisory_xact_lock(%s)", [_SETUP_LOCK])
            # Roles belong to the whole server, so two labs on one server need different names.
            logins = {zone: f"{connection.info.dbname[:48]}_{zone}" for zone in ZONES}
            for zone, login in logins.items():
                _set_login(connection, login, passwords.get(zone))
            _migrate(connection, logins)
    except psycopg.errors.InsufficientPrivilege as error:
        raise SetupError(
            f"Postgres refused to set up the memory: {error.diag.message_primary}. "
            "The login in KB_URL must own the database and have CREATEROLE."
        ) from error
    return logins


def login_url(url: str, user: str, password: str) -> str:
    return make_conninfo(url, user=user, password=password)


def _set_login(connection: psycopg.Connection[Any], login: str, password: str | None) -> None:
    role = sql.Identifier(login)
    if not connection.execute("select 1 from pg_roles where rolname = %s", [login]).rowcount:
        connection.execute(sql.SQL("create role {}").format(role))
    if password is None:
        return
    # Set every time, because a login may change its own password and settings.
    # Hashed here, so that the server's log never holds it.
    hashed = connection.pgconn.encrypt_password(password.encode(), login.encode(), b"scram-sha-256")
    connection.execute(sql.SQL("alter role {} login password {}").format(role, hashed.decode()))
    connection.execute(sql.SQL("alter role {} reset all").format(role))


def _migrate(connection: psycopg.Connection[Any], logins: Mapping[str, str]) -> None:
    if connection.execute("select to_regclass('fumehood.migrations')").fetchone() == (None,):
        _begin_history(connection)
    applied = {name for (name,) in connection.execute("select name from fumehood.migrations")}
    known = {path.stem: path for path in sorted(MIGRATIONS.glob("*.sql"))}
    if newer := applied - known.keys():
        raise SetupError(f"A newer fumehood has used this memory (migration {max(newer)}). Upgrade fumehood.")
    for name, path in known.items():
        if name not in applied:
            script = path.read_text(encoding="utf-8")
            for zone, login in logins.items():
                script = script.replace(f':"{zone}"', sql.Identifier(login).as_string(connection))
            connection.execute(script.encode())
            connection.execute("insert into fumehood.migrations (name) values (%s)", [name])


def _begin_history(connection: psycopg.Connection[Any]) -> None:
    connection.execute(
        "create schema fumehood;"
        "create table fumehood.migrations (name text primary key, at timestamptz not null default now())"
    )
    if connection.info.dbname == OWN_DATABASE:  # another database may have users who need these rights
        connection.execute(f"revoke temporary on database {OWN_DATABASE} from public")
        connection.execute("revoke create on schema public from public")
