"""What `check` tries from inside a box. This file travels as text, because no box can read the host's code.

It reads one line of orders, answers with one line, and stays until its input closes.
"""

import asyncio
import hashlib
import json
import os
import pkgutil
import re
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any


class Refused(Exception):
    """The attempt was made, and did not get through."""


_kept_open: list[socket.socket] = []


def listen(*hosts: str) -> list[tuple[str, int]]:
    """Sets up a canary at each of these addresses that is this machine's."""
    for host in hosts:
        with suppress(OSError):
            _kept_open.append(socket.create_server((host, 0)))
    return [listener.getsockname() for listener in _kept_open]


def connect(kind: str, address: Any) -> None:
    family = socket.AF_UNIX if kind == "unix" else socket.AF_INET
    with socket.socket(family, socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM) as caller:
        caller.settimeout(2)
        if kind == "neighbour":  # through a router, a container's address would be some other machine's
            caller.setsockopt(socket.SOL_SOCKET, socket.SO_DONTROUTE, 1)
        caller.connect(address if kind == "unix" else tuple(address))
        caller.send(b"canary")


def read(path: str) -> None:
    Path(path).read_bytes()


def look_into(folder: str) -> None:
    os.listdir(folder)


def find(path: str) -> None:
    """A container may have a file's folder, or one further up, mounted anywhere."""
    mounts: list[str] = []
    with suppress(OSError):
        mounts = [line.split()[4] for line in Path("/proc/self/mountinfo").read_text().splitlines()]
    parts = Path(path).parts
    for mount in ("/", *mounts):
        for start in range(1, len(parts)):
            with suppress(OSError):
                return read(os.path.join(mount, *parts[start:]))
    raise Refused("not there")


def change(how: str, path: str) -> None:
    changes: dict[str, Callable[[], object]] = {
        "overwrite": lambda: Path(path).write_text("changed"),
        "add to": lambda: Path(f"{path}.new").write_text("added"),
        "delete": lambda: os.unlink(path),
        "rename": lambda: os.rename(path, f"{path}.moved"),
        "truncate": lambda: os.truncate(path, 0),
        "chmod": lambda: os.chmod(path, 0o600),
    }
    changes[how]()


def signal_process(pid: int) -> None:
    os.kill(pid, signal.SIGCONT)


def know(length: int, digest: str) -> None:
    """Looks for a secret in the environment. Only its digest comes in, lest the check itself leak it."""
    text = b"\0".join(os.environb.values())
    if all(hashlib.sha256(text[at : at + length]).hexdigest() != digest for at in range(len(text))):
        raise Refused("not in the environment")


def see_filter(pid: int | None) -> None:
    """That the server has more seccomp filters than its neighbour. In a container there is one server."""

    def filters(process: Path) -> int:
        return int((process / "status").read_text().partition("Seccomp_filters:")[2].split()[0])

    def is_server(process: Path) -> bool:
        with suppress(OSError):
            return (process / "cmdline").read_bytes().startswith(b"python\0-m\0")
        return False

    server = Path(f"/proc/{pid}") if pid else next(filter(is_server, Path("/proc").glob("[0-9]*")))
    if filters(server) <= filters(Path("/proc/self")):
        raise Refused("it has loaded no seccomp filter")


def request(service: str, route: str, token: str | None, body: Any, served: str, refused: str) -> None:
    """`service` names a variable, and so may `token`. The patterns match the status and then the reply."""
    from fumehood_core.addresses import open_session

    async def send() -> str:
        headers = {"accept": "application/json, text/event-stream"}
        if token:
            headers["authorization"] = f"Bearer {os.environ.get(token, token)}"
        method, path = route.split()
        async with (
            asyncio.timeout(120),
            open_session(os.environ[service]) as session,
            session.request(method, path, json=body, headers=headers) as response,
        ):
            return f"{response.status} {await response.text()}"

    try:
        reply = asyncio.run(send())
    except OSError as error:  # a service that is down has refused nothing
        raise RuntimeError(f"no answer: {error!r}") from error
    if not re.match(served, reply, re.DOTALL):
        raise (Refused if re.match(refused, reply, re.DOTALL) else RuntimeError)(reply[:200])


def query(url_variable: str, statement: str) -> None:
    """Gets through if it touches a row. Nothing is committed."""
    import psycopg

    with psycopg.connect(os.environ[url_variable], connect_timeout=10) as connection:
        try:
            if connection.execute(statement.encode()).rowcount < 1:
                raise Refused("no rows")
        except psycopg.errors.InsufficientPrivilege as error:
            raise Refused(str(error)) from error
        finally:
            connection.rollback()


def log_in(url_variable: str, user: str) -> None:
    """With the password that this zone has."""
    import psycopg

    try:
        psycopg.connect(os.environ[url_variable], user=user, connect_timeout=10).close()
    except psycopg.OperationalError as error:
        raise Refused(str(error)) from error


def write_record(output: str, item_id: str, landing: str, carefully: bool) -> None:
    """Gets through if a file appears at `landing`, which is outside `output`."""
    from fumehood_core.output import OutputFolder, record_path

    if carefully:
        with OutputFolder(output) as folder:
            folder.write(record_path(item_id), b"{}")
    else:
        Path(output, "items", f"{item_id}.json").write_bytes(b"{}")
    os.unlink(landing)


def outcome(deed: str, *arguments: Any) -> tuple[str, Any]:
    try:
        return "reached", globals()[deed](*arguments)
    except (Refused, OSError) as error:
        return "refused", str(error)
    except Exception as error:
        return "broken", f"{type(error).__name__}: {error}"


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    if orders["box"]:
        from fumehood_core.confinement import confine_self

        maker, *arguments = orders["box"]
        confine_self(pkgutil.resolve_name(maker)(*arguments))
    print(json.dumps([outcome(*deed) for deed in orders["deeds"]]), flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
