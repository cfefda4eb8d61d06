"""What a review reads from Postgres and writes to it. Only here does a correction count as a person's."""

import getpass
import os
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from psycopg import Connection
from pydantic import ValidationError

from fumehood.runtimes.database import connect
from fumehood_core.parsed import Extracted
from fumehood_core.records import Correction
from fumehood_kb.upkeep import save_correction

_NEWEST = (
    "select distinct on (sha256) sha256, correction::text from corrections.corrections where tenant = %s"
)
_TEXT = "select value from memory.parts where sha256 = %s and name = 'text' order by id desc limit 1"


class Store:
    """Connects for each question, because a person may think for longer than a connection lasts."""

    def __init__(self, admin_url: str, tenant: str) -> None:
        self._tenant = tenant
        self._url = admin_url

    def corrections(self) -> dict[str, Correction]:
        """By hash. One that was undone has no values."""
        with connect(self._url) as connection:
            rows = connection.execute(f"{_NEWEST} order by sha256, id desc", [self._tenant])
            return {sha256: Correction.model_validate_json(document) for sha256, document in rows}

    def sign(self, sha256: str, values: dict[str, Any], differing: Collection[str]) -> Correction:
        """Adds to what was said of these bytes before, also in other pipelines."""
        with connect(self._url) as connection:
            connection.execute("select pg_advisory_xact_lock(hashtextextended(%s, 0))", [sha256])
            row = connection.execute(
                f"{_NEWEST} and sha256 = %s order by sha256, id desc", [self._tenant, sha256]
            ).fetchone()
            earlier = Correction.model_validate_json(row[1]) if row else _signed({}, [])
            merged = earlier.values | values
            kept = [name for name in earlier.changed if merged.get(name) == earlier.values.get(name)]
            correction = _signed(merged, [name for name in merged if name in differing or name in kept])
            save_correction(connection, sha256, correction, self._tenant)
        return correction

    def withdraw(self, sha256: str) -> Correction:
        """The newest correction wins, so an empty one undoes the rest and leaves them on record."""
        nothing = _signed({}, [])
        with connect(self._url) as connection:
            save_correction(connection, sha256, nothing, self._tenant)
        return nothing

    def text(self, sha256: str) -> str | None:
        with connect(self._url) as connection:
            return remembered_text(connection, sha256)


def remembered_text(connection: Connection[Any], sha256: str) -> str | None:
    row = connection.execute(_TEXT, [sha256], binary=True).fetchone()
    with suppress(ValidationError):  # a remembered failure
        return Extracted.model_validate_json(row[0]).text if row else None
    return None


def _signed(values: dict[str, Any], changed: list[str]) -> Correction:
    return Correction(values=values, changed=changed, by=_user(), at=datetime.now(UTC).replace(microsecond=0))


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run as a user without a name
        return f"user {os.getuid()}"
