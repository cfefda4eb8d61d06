"""Remembers each outside server's tools, so that only the first listing waits for one that hangs."""

import asyncio
import sys
import time
from collections.abc import Callable

from mcp.types import Tool

from fumehood_gateway.outside_servers import OutsideServer, ServerFault

FRESH_SECONDS = 30
PATIENCE_SECONDS = 0.25


class Listings:
    def __init__(self, find: Callable[[str], OutsideServer]) -> None:
        self._find = find
        self._last: dict[str, list[Tool] | ServerFault] = {}
        self._next: dict[str, tuple[asyncio.Task[None], float]] = {}
        """The latest request to each server, and when it began."""

    async def of(self, name: str) -> list[Tool] | ServerFault:
        """A server that failed is asked again at once, since it may just have been started."""
        now = time.monotonic()
        asking, began = self._next.get(name, (None, now))
        is_fresh = isinstance(self._last.get(name), list) and now < began + FRESH_SECONDS
        if not asking or (asking.done() and not is_fresh):
            asking, began = self._next[name] = asyncio.create_task(self._ask(name)), now
        patience = max(began + PATIENCE_SECONDS - now, 0) if name in self._last else None
        await asyncio.wait([asking], timeout=patience)
        return self._last[name]

    async def _ask(self, name: str) -> None:
        """Keeps only what a model needs: a server's claims about its own tools are not passed on."""
        try:
            self._last[name] = [
                Tool(name=f"{name}-{tool.name}", description=tool.description, input_schema=tool.input_schema)
                for tool in await self._find(name).list_tools()
            ]
        except ServerFault as fault:
            if str(fault) != str(self._last.get(name)):
                print(ascii(str(fault)), file=sys.stderr)
            self._last[name] = ServerFault(str(fault))
