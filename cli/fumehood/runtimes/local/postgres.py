"""The lab's own Postgres: passwords, a Unix socket and no port."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path
from urllib.parse import quote

from fumehood.locks import locked
from fumehood.runtimes.database import connect
from fumehood.runtimes.local.binaries import find_binaries
from fumehood.runtimes.local.control import Control, base_environment
from fumehood.runtimes.local.launch import tethered
from fumehood.runtimes.local.service import Spec
from fumehood.runtimes.zones import admin_password
from fumehood.settings import Settings
from fumehood_core.errors import SetupError

ADMIN = DATABASE = "fumehood"
START_SECONDS = 120


def socket_url(folder: str, user: str, password: str, database: str = DATABASE) -> str:
    user, password, database = (quote(part, safe="") for part in (user, password, database))
    return f"postgresql://{user}:{password}@/{database}?host={quote(folder)}&port=5432"


class OwnPostgres:
    def __init__(self, settings: Settings, control: Control) -> None:
        self._settings, self._control = settings, control
        self.home = settings.lab.state_folder("postgres")
        self._data = self.home / "data"
        # The password that the server knows now, so that a lost or replaced .env locks nobody out.
        self._password_file = self.home / "password"

    def start(self) -> None:
        if self._control.status.pids.get("kb"):
            return
        with locked(self.home):
            if self._control.ask("status").pids.get("kb"):
                return
            if not self._data.exists():
                self._initialise()
            self._outlast_predecessor()
            self._control.configure({"kb": self._spec()})

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self._pid_and_state() != (self._control.status.pids.get("kb"), "ready"):
            if time.monotonic() > deadline:
                raise SetupError(f"Postgres was not ready in {START_SECONDS} s. See `fumehood logs kb`.")
            time.sleep(0.005)
            self._control.raise_failure()

    def admin_url(self) -> str:
        """Makes the database on first use, and follows a change of KB_ADMIN_PASSWORD."""
        from psycopg import sql

        self.wait_until_ready()
        folder, password = self._control.status.folder, admin_password(self._settings)
        with locked(self.home):
            known = self._password_file.read_text()
            with connect(socket_url(folder, ADMIN, known, "postgres")) as connection:
                connection.autocommit = True
                if not connection.execute("select from pg_database where datname = %s", [DATABASE]).rowcount:
                    connection.execute(f"create database {DATABASE}")
                if known != password:
                    connection.execute(sql.SQL("alter role current_user password {}").format(password))
                    self._password_file.write_text(password)
        return socket_url(folder, ADMIN, password)

    def _initialise(self) -> None:
        """Works in a draft folder, so that an interrupted start leaves no half-made database."""
        for leftover in self.home.iterdir():
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
        draft = self.home / "draft"
        draft.mkdir(mode=0o700)
        self._password_file.touch(mode=0o600)
        self._password_file.write_text(admin_password(self._settings))
        initdb = [
            str(find_binaries() / "initdb"),
            *("-D", str(draft), "-U", ADMIN, f"--pwfile={self._password_file}"),
            *("--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"),
        ]
        result = subprocess.run(
            tethered(initdb, signal.SIGKILL, str(draft)),
            env=base_environment() | {"TZ": "UTC"},  # spares it a search through every time zone
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        if result.returncode:
            raise SetupError(f"Postgres could not make its database: {os.fsdecode(result.stderr).strip()}")
        draft.rename(self._data)

    def _spec(self) -> Spec:
        binaries = find_binaries(int((self._data / "PG_VERSION").read_text()))
        folder = self._control.status.folder
        return Spec(
            argv=[str(binaries / "postgres"), "-D", str(self._data), "-k", folder, "-h", "", "-c", "jit=off"],
            env=base_environment(),
            stop_signal=signal.SIGINT,
            data_folder=str(self._data),
            version="",
        )

    def _outlast_predecessor(self) -> None:
        """Waits for a server that a killed supervisor left stopping, and clears a stale lock file."""
        deadline = time.monotonic() + START_SECONDS
        while (pid := self._pid_and_state()[0]) and self._is_serving(pid):
            if time.monotonic() > deadline:
                raise SetupError(f"Another Postgres (process {pid}) is using {self._data}. Stop it first.")
            time.sleep(0.05)
        if pid and Path(f"/proc/{pid}").exists():  # Postgres would take this stranger for itself
            (self._data / "postmaster.pid").unlink(missing_ok=True)

    def _is_serving(self, pid: int) -> bool:
        try:
            return os.fsencode(self._data) in Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
        except OSError:
            return False

    def _pid_and_state(self) -> tuple[int, str]:
        try:
            lines = (self._data / "postmaster.pid").read_text(errors="replace").splitlines()
            return int(lines[0]), lines[-1].strip()
        except (FileNotFoundError, IndexError, ValueError):
            return 0, ""
