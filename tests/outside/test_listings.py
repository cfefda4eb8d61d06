import asyncio
from types import SimpleNamespace

from mcp.types import Tool

from fumehood_gateway import outside_listings
from fumehood_gateway.outside_listings import Listings
from fumehood_gateway.outside_servers import ServerFault


async def test_a_server_that_hangs_is_not_waited_for_and_is_listed_once_it_is_back(monkeypatch):
    monkeypatch.setattr(outside_listings, "PATIENCE_SECONDS", 0.01)
    down, back = asyncio.Future(), asyncio.Future()
    replies = [down, back]
    listings = Listings(lambda name: SimpleNamespace(list_tools=lambda: replies.pop(0)))
    down.set_exception(ServerFault("down"))
    assert [str(await listings.of("crm")) for _ in range(3)] == ["down"] * 3
    back.set_result([Tool(name="find", input_schema={"type": "object"})])
    await asyncio.sleep(0)
    assert [(await listings.of("crm"))[0].name for _ in range(3)] == ["crm-find"] * 3
