"""Readies Postgres for the zones, on either runtime."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from fumehood.runtimes.zones import database_passwords
from fumehood.settings import Settings
from fumehood_core.errors import SetupError

if TYPE_CHECKING:
    from psycopg import Connection


@contextmanager
def connect(admin_url: str) -> Iterator["Connection[Any]"]:
    """A transaction, in which a database that is away is an error for the user to act on."""
    import psycopg

    try:
        with psycopg.connect(admin_url, connect_timeout=10) as connection:
            yield connection
    except psycopg.OperationalError as error:
        raise SetupError(f"Cannot use Postgres: {error}\nCheck KB_URL, or `fumehood logs kb`.") from error


def prepare_database(settings: Settings, admin_url: str) -> dict[str, str]:
    """Migrates it and applies the virtual keys. Returns each zone's login name."""
    from fumehood.config.keys import load_keys
    from fumehood_kb.setup import prepare

    keys = load_keys(settings)
    with connect(admin_url) as connection:
        logins = prepare(admin_url, database_passwords(settings))
        keys.apply(connection)
    return logins
