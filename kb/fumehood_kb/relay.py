"""Joins a Unix socket to a Postgres elsewhere, because the agent's box has no network.

libpq never encrypts a Unix socket, so the relay does it, following the URL's `sslmode`.
"""

import asyncio
import json
import os
import socket
import ssl
import struct
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields

from fumehood_core import wiring

SSL_REQUEST = struct.pack("!II", 8, 80877103)
BOUND_LOGIN = b"SCRAM-SHA-256-PLUS\0"

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


@dataclass(frozen=True)
class Upstream:
    host: str
    port: str = "5432"
    sslmode: str = "prefer"
    sslrootcert: str = "~/.postgresql/root.crt"

    @classmethod
    def of(cls, parameters: Mapping[str, str]) -> "Upstream":
        """From a connection's parameters, leaving out the login."""
        return cls(**{each.name: parameters[each.name] for each in fields(cls) if each.name in parameters})

    async def relay(self, from_agent: asyncio.StreamReader, to_agent: asyncio.StreamWriter) -> None:
        try:
            from_server, to_server = await self._connect()
        except (OSError, EOFError) as error:
            print(f"Cannot reach {self.host}: {error}", file=sys.stderr)
            to_agent.close()
            return
        await asyncio.gather(copy(from_agent, to_server), copy(from_server, to_agent, greeting=True))

    async def _connect(self) -> Streams:
        if self.host.startswith("/"):
            return await asyncio.open_unix_connection(f"{self.host}/.s.PGSQL.{self.port}")
        reader, writer = await asyncio.open_connection(self.host, int(self.port))
        if self.sslmode != "disable":
            writer.write(SSL_REQUEST)
            if await reader.readexactly(1) == b"S":
                await writer.start_tls(self._context(), server_hostname=self.host)
            elif self.sslmode not in ("allow", "prefer"):
                writer.close()
                raise ConnectionError(f"it offers no TLS, and sslmode is {self.sslmode}")
        return reader, writer

    def _context(self) -> ssl.SSLContext:
        """As in libpq, the certificate is checked whenever there is a root to check it against."""
        roots, system = os.path.expanduser(self.sslrootcert), self.sslrootcert == "system"
        verify = system or self.sslmode.startswith("verify") or os.path.exists(roots)
        context = ssl.create_default_context(cafile=roots if verify and not system else None)
        context.check_hostname = system or self.sslmode == "verify-full"
        context.verify_mode = ssl.CERT_REQUIRED if verify else ssl.CERT_NONE
        return context


async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, greeting: bool = False) -> None:
    with suppress(OSError, EOFError):
        if greeting:  # libpq refuses a login that is bound to a TLS channel which it cannot see
            kind, length = struct.unpack("!cI", await reader.readexactly(5))
            body = (await reader.readexactly(length - 4)).replace(BOUND_LOGIN, b"")
            writer.write(struct.pack("!cI", kind, len(body) + 4) + body)
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
    writer.close()


async def main(upstream: Upstream) -> None:
    listener = socket.socket(fileno=int(os.environ[wiring.LISTEN].removeprefix("fd:")))
    server = await asyncio.start_unix_server(upstream.relay, sock=listener)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(Upstream(**json.loads(sys.argv[1]))))
