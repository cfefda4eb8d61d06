"""One process per lab, which holds the services' sockets and starts each program when it is needed.

Commands join through the control socket, which arrives as standard input, and speak lines of JSON.
When the last one has gone everything stops, unless `up` pinned it. It imports nothing heavy, so that it
starts quickly.
"""

import fcntl
import json
import os
import re
import select
import shutil
import signal
import socket
import sys
from typing import Any

from fumehood.runtimes.local.launch import PR_SET_CHILD_SUBREAPER, prctl
from fumehood.runtimes.local.service import Service, Spec, kill_orphans

CONTROL_SOCKET = "control.sock"
POSTGRES_SOCKET = ".s.PGSQL.5432"
ON_DEMAND = ("gateway", "sandbox", "mock")
"""A caller of one will want the others, so they start together and their start-ups overlap."""


class Supervisor:
    def __init__(self, state: str, folder: str, control: socket.socket) -> None:
        self._state, self._folder, self._control = state, folder, control
        sockets = {
            "gateway": [_unix_listener(f"{folder}/gateway")],
            "sandbox": [_loopback_listener(0), _unix_listener(f"{folder}/sandbox")],
            "mock": [_loopback_listener(0)],
            "relay": [_unix_listener(f"{folder}/relay/{POSTGRES_SOCKET}")],
            "kb": [],
        }
        self._services = {name: Service(f"{state}/logs/{name}.log", sockets[name]) for name in sockets}
        self._clients: dict[socket.socket, set[str]] = {}
        """Each command that has joined, with the services that it relies on."""
        self._public_port: int | None = None
        """Set while `up` has pinned the lab."""

    def serve(self, signals: socket.socket) -> None:
        self._admit()
        while (self._clients or self._public_port) and os.path.exists(f"{self._state}/{CONTROL_SOCKET}"):
            idle = {
                listener: name
                for name, service in self._services.items()
                for listener in service.sockets
                if not service.process
            }
            ready = select.select([signals, *self._clients, *idle, self._control], [], [], 5)[0]
            if signals in ready and set(signals.recv(4096)) - {signal.SIGCHLD}:
                return
            self._tend()
            for source in ready:
                if source in self._clients:
                    self._answer(source)
                elif source in idle:
                    self._wake(idle[source], source)
                elif source is self._control:
                    self._admit()

    def stop(self) -> None:
        self._control.close()
        for service in self._services.values():  # Postgres last, so that the gateway can settle its ledger
            service.stop()
        kill_orphans(spared=set())

    def _admit(self) -> None:
        self._clients[self._control.accept()[0]] = set()

    def _tend(self) -> None:
        if [service for service in self._services.values() if service.notice_exit()]:
            kill_orphans({service.process.pid for service in self._services.values() if service.process})
            self._services["kb"].start()

    def _wake(self, name: str, listener: socket.socket) -> None:
        for companion in ON_DEMAND if name in ON_DEMAND else [name]:
            self._services[companion].start()
        if not self._services[name].process and listener in self._services[name].sockets:
            self._services[name].turn_away(listener)

    def _answer(self, client: socket.socket) -> None:
        try:
            with client.makefile("rb") as lines:
                request = json.loads(lines.readline())
            reply = self._obey(client, **request)
            client.sendall(json.dumps(self._status() | reply).encode() + b"\n")
        except (OSError, ValueError):  # it was killed
            self._clients.pop(client, None)
        if client not in self._clients:
            client.close()

    def _obey(self, client: socket.socket, verb: str, **arguments: Any) -> dict[str, Any]:
        if verb == "configure":
            return self._configure(client, **arguments)
        if verb == "unpin":
            self._public_port = None
        if verb == "leave":
            del self._clients[client]
        return {}

    def _configure(
        self, client: socket.socket, specs: dict[str, Spec | None], port: int | None = None
    ) -> dict[str, Any]:
        """Restarts what has changed, but never beneath another command: that one is to ask again."""
        gateway = self._services["gateway"]
        changed = {name for name, spec in specs.items() if spec != self._services[name].spec}
        in_use = {name for other, names in self._clients.items() if other is not client for name in names}
        changed -= {name for name in changed & in_use if self._services[name].will_do_for(specs[name])}
        new_port = port and port not in [listener.getsockname()[1] for listener in gateway.sockets[1:]]
        if new_port:
            changed.add("gateway")
        if changed & in_use:
            return {"busy": True}
        if port and new_port:
            try:
                gateway.sockets[1:] = [_loopback_listener(port)]
            except OSError as error:
                return {"refusal": f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}."}
        self._public_port = port or self._public_port
        self._clients[client].update(specs)
        for name, spec in specs.items():
            service = self._services[name]
            if name in changed:
                service.stop()
                service.spec = spec
            service.forgive()
            if self._public_port or not service.sockets:
                service.start()
        return {}

    def _status(self) -> dict[str, Any]:
        services = self._services
        return {
            "pid": os.getpid(),
            "folder": self._folder,
            "urls": {
                name: f"http://127.0.0.1:{services[name].sockets[0].getsockname()[1]}"
                for name in ("sandbox", "mock")
            },
            "public_port": self._public_port,
            "clients": len(self._clients),
            "pids": {name: each.process and each.process.pid for name, each in services.items() if each.spec},
            "failures": {name: each.failure for name, each in services.items() if each.failure},
        }


def _unix_listener(path: str) -> socket.socket:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return socket.create_server(path, family=socket.AF_UNIX, backlog=2048)


def _loopback_listener(port: int) -> socket.socket:
    listener = socket.create_server(("127.0.0.1", port), backlog=2048)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _socket_folder(state: str) -> str:
    """A socket's path holds about a hundred bytes, and Postgres reads some characters in it as syntax."""
    folder = f"{state}/sockets"
    if not re.fullmatch(r"[\w./-]{1,80}", folder, re.ASCII):
        folder = f"/tmp/fumehood-{os.urandom(8).hex()}"
    os.mkdir(folder, 0o700)
    return folder


def main(state: str) -> None:
    os.closerange(3, 4096)  # whatever the first command happened to inherit
    os.chdir("/")
    os.umask(0o077)
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    # Held until this process ends: a predecessor may still be stopping.
    fcntl.flock(os.open(f"{state}/supervisor.lock", os.O_CREAT | os.O_RDWR), fcntl.LOCK_EX)
    for leftover in ("sockets", "scratch"):
        shutil.rmtree(f"{state}/{leftover}", ignore_errors=True)

    signals, wakeup = socket.socketpair()
    wakeup.setblocking(False)
    signal.set_wakeup_fd(wakeup.fileno())
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)

    folder = _socket_folder(state)
    supervisor = Supervisor(state, folder, socket.socket(fileno=0))
    try:
        supervisor.serve(signals)
    finally:
        supervisor.stop()
        for leftover in (folder, f"{state}/scratch"):
            shutil.rmtree(leftover, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
