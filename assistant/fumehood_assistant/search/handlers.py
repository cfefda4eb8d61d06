"""The host's requests to update and search the index."""

from collections.abc import AsyncIterator

from fumehood_assistant.context import Context
from fumehood_assistant.guard import admit, outgoing, require_tool
from fumehood_assistant.search.catalog import pages
from fumehood_assistant.search.finding import search
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.searching import Hit, Query, ReadPages, Search, Tally, Update
from fumehood_core.parsed import Page


async def shown_hits(context: Context, query: Query) -> list[Hit]:
    """A search for a person, under all of their policy."""
    await require_tool(context, "search")
    await admit(context, query.text)
    hits = await search(context, query)
    return [hit.model_copy(update={"text": outgoing(context, hit.text)}) for hit in hits]


async def _search(zone: Zone, request: Search) -> list[Hit]:
    return await shown_hits(Context(zone, request.caller), request.query)


async def _read_pages(zone: Zone, request: ReadPages) -> list[Page]:
    context = Context(zone, request.caller)
    await require_tool(context, "read_item")
    found = await pages(context, request.id)
    return [page.model_copy(update={"text": outgoing(context, page.text)}) for page in found]


def _update(zone: Zone, request: Update) -> AsyncIterator[Tally]:
    from fumehood_assistant.search.building import update

    return update(Context(zone, request.caller), request)


HANDLERS = {Search: _search, ReadPages: _read_pages, Update: _update}
