"""Starts, stops and shows a local lab."""

import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from fumehood.runtimes.base import ServiceState
from fumehood.runtimes.local.control import Control, Status, join_if_running
from fumehood.runtimes.local.services import LocalServices
from fumehood.runtimes.logs import print_logs
from fumehood.settings import Settings
from fumehood_core.confinement.box import USE_COMPOSE
from fumehood_core.errors import SetupError

READY_SECONDS = 180
LEAST_FREE_BYTES = 64 << 20
"""About what a new database takes."""


@dataclass(frozen=True)
class LocalRuntime:
    settings: Settings

    @contextmanager
    def services(self) -> Iterator[LocalServices]:
        if sys.platform != "linux":
            raise SetupError(f"The local runtime cannot confine a process on this system. {USE_COMPOSE}")
        with _blaming_a_full_disk(self.settings.lab.state), ExitStack() as cleanup:
            yield LocalServices(self.settings, cleanup)

    def up(self) -> None:
        port = self.settings.gateway_port
        with self.services() as services:
            control = services.control
            was_up = control.status.public_port
            try:
                services.serve(port)
                _await_answer(control, f"http://127.0.0.1:{port}", "/health/liveliness")
                for name in control.status.urls.keys() & control.status.pids.keys():
                    _await_answer(control, control.status.urls[name], "/health")
            except BaseException:
                if not was_up:
                    control.ask("unpin")
                raise

    def down(self) -> None:
        if control := join_if_running(self.settings.lab):
            control.ask("unpin")
            control.leave()

    def states(self) -> list[ServiceState]:
        if not (control := join_if_running(self.settings.lab)):
            return []
        status = control.status
        control.leave()
        return [_state_of(name, status) for name in status.pids]

    def logs(self, names: Sequence[str], *, lines: int, follow: bool) -> None:
        print_logs(self.settings.lab, names, lines=lines, follow=follow)

    def erase(self) -> None:
        self.down()
        if self.states():
            raise SetupError("Another command is using this lab. Let it finish, then try again.")


@contextmanager
def _blaming_a_full_disk(state: Path) -> Iterator[None]:
    """Anything may fail first, and none of it can then write its log."""
    try:
        yield
    except (SetupError, OSError) as error:
        if state.exists() and shutil.disk_usage(state).free < LEAST_FREE_BYTES:
            raise SetupError(
                f"{error}\nThe disk is full, or nearly, at {state}. Free some space, then run again."
            ) from error
        raise


def _state_of(name: str, status: Status) -> ServiceState:
    if name in status.failures:
        return ServiceState(name, "failed", f"see `fumehood logs {name}`")
    if not status.pids[name]:
        return ServiceState(name, "waiting", "starts at the first connection")
    port = f", http://127.0.0.1:{status.public_port}" if name == "gateway" and status.public_port else ""
    return ServiceState(name, "running", f"pid {status.pids[name]}{port}")


def _await_answer(control: Control, url: str, path: str) -> None:
    from http.client import HTTPConnection, HTTPException

    deadline = time.monotonic() + READY_SECONDS
    while time.monotonic() < deadline:
        control.raise_failure()
        connection = HTTPConnection(url.removeprefix("http://"), timeout=1)
        try:
            connection.request("GET", path)
            if connection.getresponse().status == 200:
                return
        except (OSError, HTTPException):
            pass  # not yet
        finally:
            connection.close()
        time.sleep(0.05)
    raise SetupError(f"{url} did not answer in {READY_SECONDS} s. See `fumehood logs`.")
