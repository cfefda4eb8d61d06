"""What is particular to the local runtime: the zones share a machine with other sockets and processes."""

import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack

from fumehood.check.claims import Attempt, Claim, Probe, cannot
from fumehood.check.places import SERVER_BOXES, Place, through
from fumehood.runtimes.local.services import LocalServices
from fumehood.runtimes.local.specs import server_specs
from fumehood.settings import Settings


class LocalSite:
    def __init__(self, settings: Settings, services: LocalServices, cleanup: ExitStack) -> None:
        self._settings, self._services, self._cleanup = settings, services, cleanup

    def places(self) -> dict[str, Place]:
        specs = server_specs(self._settings, self._services.control.status.urls, ledger_url="")
        return {
            zone: Place(through([sys.executable], spec["env"]), box)
            for zone, box in SERVER_BOXES.items()
            if (spec := specs[zone])
        }

    def claims(self, servers: list[str], assisting: list[str]) -> Iterator[Claim]:
        folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
        tcp = self._listen(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
        udp = self._listen(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))
        named = self._listen(socket.AF_UNIX, socket.SOCK_STREAM, f"{folder}/canary")
        abstract = f"\0fumehood-canary-{secrets.token_hex(8)}"
        self._listen(socket.AF_UNIX, socket.SOCK_STREAM, abstract)
        waiting = [sys.executable, "-IS", "-c", "import sys; sys.stdin.read()"]
        pid = self._cleanup.enter_context(subprocess.Popen(waiting, stdin=subprocess.PIPE, env={})).pid
        groups: dict[str, dict[str, list[object]]] = {
            "has no route out": {
                "connect by TCP": ["connect", "tcp", tcp],
                "send by UDP": ["connect", "udp", udp],
            },
            "reaches no other Unix socket": {
                "connect to a named one": ["connect", "unix", named],
                "connect to an abstract one": ["connect", "unix", abstract],
            },
            "cannot touch another process": {
                "signal it": ["signal_process", pid],
                "read its environment": ["read", f"/proc/{pid}/environ"],
            },
        }
        for zone in ("agent", "grader", *servers, *assisting):
            for claim, deeds in groups.items():
                yield cannot(f"{zone} {claim}", [Attempt(zone, *deed) for deed in deeds.items()])
        if assisting:
            doors = self._services.control.status.folder
            for zone, service in (("assistant", "sandbox"), ("workbench", "gateway")):
                knock = Attempt(zone, "connect to it", ["connect", "unix", f"{doors}/{service}"])
                yield cannot(f"{zone} cannot reach the {service}", [knock], "agent")

    def where_to_see(self, server: str) -> tuple[str, int | None]:
        self._services.serve()  # brings the status up to date
        return "host", self._services.control.status.pids[server]

    def inspect(self) -> Iterator[Probe]:
        yield from ()

    def _listen(self, family: int, kind: int, address: str | tuple[str, int]) -> object:
        listener = self._cleanup.enter_context(socket.socket(family, kind))
        listener.bind(address)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        return listener.getsockname()
