"""A command's use of the local services."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from fumehood.runtimes import zones
from fumehood.runtimes.base import Mount, Zone, wait_in_background
from fumehood.runtimes.local.binaries import find_binaries
from fumehood.runtimes.local.boxes import box_of
from fumehood.runtimes.local.control import Control, base_environment, join, python
from fumehood.runtimes.local.database import Database
from fumehood.runtimes.local.specs import server_specs
from fumehood.settings import Settings
from fumehood_core.confinement import Box, start_confined
from fumehood_core.confinement.entering import landlock_version
from fumehood_core.errors import SetupError

_REACHES = {"agent": ("gateway", "sandbox"), "assistant": ("gateway",)}
"""Besides Postgres. The other zones reach nothing."""


class LocalServices:
    def __init__(self, settings: Settings, cleanup: ExitStack) -> None:
        self._settings, self._cleanup = settings, cleanup

    @cached_property
    def control(self) -> Control:
        control = join(self._settings.lab)
        self._cleanup.callback(control.leave)
        return control

    @cached_property
    def _database(self) -> Database:
        return Database(self._settings, self.control)

    @cached_property
    def admin_url(self) -> str:
        self._database.prepare()
        self._cleanup.callback(self._database.distrust_note)  # an administrator may change anything
        return self._database.admin_url

    @cached_property
    def gateway_address(self) -> str:
        self.serve()
        self._cleanup.push(self._blame_failed_service)
        return f"unix:{self.control.status.folder}/gateway"

    def serve(self, port: int | None = None) -> None:
        ledger_url = self._database.gateway_url()
        self.control.configure(server_specs(self._settings, self.control.status.urls, ledger_url), port)
        self._database.wait_until_ready()

    def path_inside(self, mount: Mount) -> str:
        return str(mount.path)

    @contextmanager
    def job(
        self, zone: Zone, argv: Sequence[str], mounts: Sequence[Mount] = (), **streams: Any
    ) -> Iterator[subprocess.Popen[bytes]]:
        argv = python(*argv[1:]) if argv[0] == "python" else argv
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **streams}
        with (
            self._box(zone, mounts) as (box, environment),
            start_confined(argv, box, environment, cwd="/", start_new_session=True, **streams) as process,
        ):
            if zone not in _REACHES:
                yield process
                return
            self.serve()  # while the job is importing
            with self._watching(process):
                yield process

    def shell(self, mounts: Sequence[Mount], arguments: Sequence[str]) -> int:
        bash = os.path.exists("/bin/bash")
        argv = ["/bin/bash", "--norc", *arguments] if bash else ["/bin/sh", *arguments]
        with self._box("agent", mounts) as (box, environment):
            self.serve()
            path = f"{os.path.dirname(python()[0])}:{environment['PATH']}"
            environment |= {"PATH": path, "PS1": r"agent:\w\$ ", "HOME": environment["TMPDIR"]}
            environment |= {"TERM": os.environ.get("TERM", "dumb")}
            environment |= {mount.name.upper(): str(mount.path) for mount in mounts}
            box = replace(box, may_run_programs=True)
            with start_confined(argv, box, environment, cwd=mounts[0].path) as process:
                return wait_in_background(process)

    def psql(self, arguments: Sequence[str]) -> int:
        from psycopg.conninfo import conninfo_to_dict, make_conninfo

        login: dict[str, Any] = conninfo_to_dict(self.admin_url)
        secret = {"PGPASSWORD": login.pop("password")} if "password" in login else {}  # not for `ps` to show
        argv = [str(find_binaries() / "psql"), "--dbname", make_conninfo(**login), *arguments]
        return wait_in_background(subprocess.Popen(argv, env=os.environ | secret))

    def environment_of(self, zone: Zone) -> dict[str, str]:
        gateway, sandbox = (f"unix:{self.control.status.folder}/{name}" for name in ("gateway", "sandbox"))
        database = self._database.url_in_box(zone)
        if zone == "assistant":
            return zones.assistant_environment(gateway=gateway, database_url=database)
        return zones.agent_environment(self._settings, gateway=gateway, sandbox=sandbox, memory_url=database)

    @contextmanager
    def _box(self, zone: Zone, mounts: Sequence[Mount]) -> Iterator[tuple[Box, dict[str, str]]]:
        landlock_version()  # refuses a kernel that cannot confine, before anything is started
        settings, lab = self._settings, self._settings.lab
        if zone not in _REACHES:
            yield box_of(zone, lab, mounts), base_environment()
            return
        environment = base_environment() | self.environment_of(zone)
        sockets = [Path(self.control.status.folder, name) for name in _REACHES[zone]]
        if settings.mode_includes("kb"):
            sockets.append(self._database.socket)
        with tempfile.TemporaryDirectory(dir=lab.state_folder("scratch")) as scratch:
            box = box_of(zone, lab, [*mounts, Mount("scratch", Path(scratch), writable=True)], sockets)
            yield box, environment | {"TMPDIR": scratch}

    @contextmanager
    def _watching(self, agent: subprocess.Popen[bytes]) -> Iterator[None]:
        """Ends the agent once a service is past saving, and raises the reason."""
        finished = threading.Event()
        failures: list[SetupError] = []

        def watch() -> None:
            try:
                while not finished.wait(0.25):
                    self.control.raise_failure()
            except SetupError as failure:
                failures.append(failure)
                agent.send_signal(signal.SIGKILL)

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join()
            if agent.poll():  # it may have been locked out, for a login can change its own password
                self._database.distrust_note()
            if failures:
                raise failures[0]

    def _blame_failed_service(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """A command sees only that the gateway hung up; the supervisor knows why."""
        if isinstance(error, Exception):
            self.control.raise_failure()
