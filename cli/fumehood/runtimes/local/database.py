"""The database of a local lab: its own Postgres, or the one in KB_URL."""

import hashlib
import json
import os
import re
import signal
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import fumehood_kb
from fumehood.runtimes.database import prepare_database
from fumehood.runtimes.local.control import Control, base_environment, python
from fumehood.runtimes.local.postgres import OwnPostgres, socket_url
from fumehood.runtimes.local.service import Spec
from fumehood.runtimes.local.supervisor import POSTGRES_SOCKET
from fumehood.runtimes.zones import database_passwords
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.text_files import read_text


class Database:
    """Preparing it costs more than the rest of a remembered run, so a note says when that can be skipped."""

    def __init__(self, settings: Settings, control: Control) -> None:
        self._settings, self._control = settings, control
        self._foreign_url = settings.get("KB_URL")
        if self._foreign_url:
            self._folder = f"{control.status.folder}/relay"
            self._note = Path(self._folder, "prepared")  # others can change that server, so not for long
            control.configure({"relay": self._relay(self._foreign_url)})
        else:
            self._own = OwnPostgres(settings, control)
            self._folder = control.status.folder
            self._note = self._own.home / "prepared"
            self._own.start()

    @property
    def socket(self) -> Path:
        return Path(self._folder, POSTGRES_SOCKET)

    @cached_property
    def admin_url(self) -> str:
        return self._foreign_url or self._own.admin_url()

    def url_in_box(self, zone: str) -> str:
        login = self._logins[zone], database_passwords(self._settings)[zone]
        if not self._foreign_url:
            return socket_url(self._folder, *login)
        return socket_url(self._folder, *login, _parameters(self._foreign_url)["dbname"])

    def gateway_url(self) -> str:
        login = self._logins["gateway"], database_passwords(self._settings)["gateway"]
        if not self._foreign_url:
            return socket_url(self._folder, *login)
        from fumehood_kb.setup import login_url

        return login_url(self._foreign_url, *login)

    def wait_until_ready(self) -> None:
        if not self._foreign_url:
            self._own.wait_until_ready()

    def prepare(self) -> dict[str, str]:
        self.distrust_note()
        logins = self._logins = prepare_database(self._settings, self.admin_url)
        self._note.write_text(json.dumps([self._fingerprint(), logins]))
        return logins

    def distrust_note(self) -> None:
        self._note.unlink(missing_ok=True)

    @cached_property
    def _logins(self) -> dict[str, str]:
        with suppress(OSError, ValueError):
            fingerprint, logins = json.loads(self._note.read_text())
            if fingerprint == self._fingerprint():
                return dict(logins)
        return self.prepare()

    def _fingerprint(self) -> str:
        """Covers all that `prepare_database` reads, without parsing any of it."""
        keys = read_text(self._settings.lab.file("gateway/agents.yaml"))
        words = set(re.findall(r"\w+", keys))
        named_in_keys = {word: self._settings.get(word) for word in sorted(words)}
        migrations = sorted(os.listdir(Path(fumehood_kb.__file__).parent / "migrations"))
        read = [keys, named_in_keys, migrations, self._settings.starting_with("KB_")]
        return hashlib.sha256(json.dumps(read).encode()).hexdigest()

    @staticmethod
    def _relay(url: str) -> Spec:
        from fumehood_kb.relay import Upstream

        place = vars(Upstream.of(_parameters(url)))
        return Spec(
            argv=python("-m", "fumehood_kb.relay", json.dumps(place)),
            env=base_environment(),
            stop_signal=signal.SIGKILL,
            data_folder="",
            version="",
        )


def _parameters(url: str) -> dict[str, str]:
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        parameters = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except ProgrammingError:  # its message would quote the password
        parameters = {}
    if not parameters.get("dbname") or "," in parameters.get("host", ","):
        raise SetupError("KB_URL must name one host and a database: postgresql://user:password@host/database")
    return parameters
