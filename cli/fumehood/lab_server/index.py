"""The index, through the assistant zone. That starts at the first request that needs it, and is kept."""

import asyncio
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from fumehood.settings import Settings
from fumehood_core.assistant.channel import Channel, Reply, Request
from fumehood_core.assistant.searching import Hit, Query, ReadPages, Search
from fumehood_core.errors import SetupError
from fumehood_core.parsed import PAGE_BREAK

if TYPE_CHECKING:
    from fumehood.assisting.session import Host


class Index(AsyncExitStack):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._turn = asyncio.Lock()
        self._running: tuple[Host, Channel] | None = None

    async def search(self, query: Query) -> list[Hit]:
        from fumehood.assisting.session import operator

        return await self._ask(Search(caller=operator(self._settings), query=query))

    async def text_of(self, item_id: str) -> str | None:
        """None where the index cannot give it."""
        from fumehood.assisting.session import operator

        try:
            pages = await self._ask(ReadPages(caller=operator(self._settings), id=item_id))
        except SetupError:
            return None
        return PAGE_BREAK.join(page.text for page in pages)

    async def _ask(self, request: Request[Reply]) -> Reply:
        from fumehood.assisting.indexing import freshen, require_index
        from fumehood.assisting.plan import make_plan
        from fumehood.assisting.session import open_assistant, open_host

        require_index(self._settings)
        async with self._turn:
            if not self._running or self._running[1].closed.is_set():
                self._running = None
                await self.aclose()
                plan, host = make_plan(self._settings), self.enter_context(open_host(self._settings))
                await freshen(host, self._settings)
                self._running = host, await self.enter_async_context(open_assistant(host, plan))
            host, zone = self._running
            await freshen(host, self._settings, quick=True)
        return await zone.call(request)
