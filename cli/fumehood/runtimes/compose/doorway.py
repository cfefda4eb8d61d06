"""Lets the gateway reach a model server that listens only on the host's loopback.

Docker Desktop does that by itself. On Linux a container sees the host only at its network's address, so
a small process listens there, on the ports that the models name, for as long as the gateway runs.
"""

import asyncio
import re
import socket
import subprocess
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import partial
from ipaddress import ip_address, ip_network


def ports_on_host(gateway_settings: Iterable[str]) -> set[int]:
    found = re.findall(
        r"(?i)http(s?)://(?:[^/@\"]*@)?host\.docker\.internal(?::(\d+))?", " ".join(gateway_settings)
    )
    return {int(port or (443 if secure else 80)) for secure, port in found}


def is_ours(address: str) -> bool:
    """False where the engine runs in a virtual machine."""
    try:
        socket.create_server((address, 0)).close()
    except OSError:
        return False
    return True


def open_doorway(address: str, subnet: str, ports: Iterable[int], gateway: str) -> None:
    with ExitStack() as stack:
        listeners = []
        for port in ports:
            with suppress(OSError):  # taken by a doorway, or by a server that listens on every address
                listeners.append(stack.enter_context(socket.create_server((address, port))).fileno())
        if listeners:
            subprocess.run(
                ["setsid", "--fork", sys.executable, "-IS", __file__, gateway, subnet, *map(str, listeners)],
                pass_fds=listeners,
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                check=True,
            )


async def _admit(subnet: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        if ip_address(writer.get_extra_info("peername")[0]) in ip_network(subnet):
            server = await asyncio.open_connection("localhost", writer.get_extra_info("sockname")[1])
            await asyncio.gather(_copy(reader, server[1]), _copy(server[0], writer))
    writer.close()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
    writer.close()


async def main(gateway: str, subnet: str, *listeners: str) -> None:
    for listener in listeners:
        await asyncio.start_server(partial(_admit, subnet), sock=socket.socket(fileno=int(listener)))
    await (await asyncio.create_subprocess_exec("docker", "wait", gateway)).wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
