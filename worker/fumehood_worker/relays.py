"""Unix sockets that lead to the gateway and the memory, because an agent's box has no network."""

import asyncio
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from fumehood_core import wiring
from fumehood_core.addresses import socket_path
from fumehood_kb.relay import Upstream, copy
from fumehood_worker.config import Config


class Relays:
    def __init__(self, config: Config, folder: Path) -> None:
        self._config = config
        self._memory = {name: str(value) for name, value in conninfo_to_dict(config.memory_url).items()}
        self.sockets = folder / "gateway", folder / ".s.PGSQL.5432"
        login = {name: self._memory[name] for name in ("user", "password", "dbname")}
        self.told_to_agent = {
            wiring.GATEWAY: f"unix:{self.sockets[0]}",
            wiring.MEMORY_URL: make_conninfo("", host=str(folder), port=5432, **login),
        }

    async def open(self) -> None:
        gateway, memory = self.sockets
        await asyncio.start_unix_server(partial(_relay, self._config.gateway), gateway, backlog=2048)
        await asyncio.start_unix_server(Upstream.of(self._memory).relay, memory)


async def _relay(gateway: str, from_agent: asyncio.StreamReader, to_agent: asyncio.StreamWriter) -> None:
    path, place = socket_path(gateway), urlsplit(gateway)
    try:
        from_gateway, to_gateway = await (
            asyncio.open_unix_connection(path)
            if path
            else asyncio.open_connection(place.hostname, place.port or 80)
        )
    except OSError:
        to_agent.close()  # the agent tries again
        return
    await asyncio.gather(copy(from_agent, to_gateway), copy(from_gateway, to_agent))
