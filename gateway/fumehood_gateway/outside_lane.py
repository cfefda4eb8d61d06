"""The MCP route as a key with outside tools sees it: those tools, and no resource or prompt.

The proxy is never told of these servers, so no other key can reach them by any of its methods.
"""

import asyncio
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Send

from fumehood_core.outside import SERVERS_HEADER, is_among, servers_of
from fumehood_gateway.outside_listings import Listings
from fumehood_gateway.outside_servers import OutsideServer, ServerFault
from fumehood_gateway.proxy import KEY_IN_SCOPE
from fumehood_kb.ledger import VirtualKey

Asking = ServerRequestContext[Any, Any]


class OutsideLane:
    def __init__(self, servers: Mapping[str, dict[str, Any] | str]) -> None:
        self._servers = servers
        self._listings = Listings(self._server)
        self._mcp = Server("fumehood-gateway", on_list_tools=self._list, on_call_tool=self._call)
        self._last_minute: defaultdict[str, deque[float]] = defaultdict(deque)
        self._in_flight: Counter[str] = Counter()

    async def answer(self, key: VirtualKey, request: Request, send: Send) -> None:
        manager = StreamableHTTPSessionManager(self._mcp, stateless=True, json_response=True)
        async with manager.run():
            await manager.handle_request({**request.scope, KEY_IN_SCOPE: key}, request.receive, send)

    async def _list(self, asking: Asking, _: object) -> types.ListToolsResult:
        """A server that is down is left out, unless it is all that was asked for."""
        granted = _key_of(asking).rights.tools or []
        names = servers_of(granted)
        if asking.request and (wanted := asking.request.headers.get(SERVERS_HEADER)):
            names = [name for name in names if name in map(str.strip, wanted.split(","))]
        listings = await asyncio.gather(*map(self._listings.of, names))
        if len(listings) == 1 and isinstance(listings[0], ServerFault):
            raise MCPError(types.INTERNAL_ERROR, str(listings[0]))
        tools = [tool for listing in listings if isinstance(listing, list) for tool in listing]
        return types.ListToolsResult(tools=[tool for tool in tools if is_among(tool.name, granted)])

    async def _call(self, asking: Asking, call: types.CallToolRequestParams) -> types.CallToolResult:
        key = _key_of(asking)
        name, _, tool = call.name.partition("-")
        try:
            if not is_among(call.name, key.rights.tools or ()):
                raise ServerFault(
                    f"The tool is not allowed to the key {key.name!r}. Grant it in gateway/agents.yaml."
                )
            with self._within_limits(key):
                result = await self._server(name).call(tool, call.arguments)
        except ServerFault as fault:
            return types.CallToolResult(content=[types.TextContent(text=str(fault))], is_error=True)
        return types.CallToolResult(
            content=result.content, structured_content=result.structured_content, is_error=result.is_error
        )

    def _server(self, name: str) -> OutsideServer:
        entry = self._servers.get(name, f"There is no server {name!r} in gateway/config.yaml.")
        if isinstance(entry, str):
            raise ServerFault(entry)
        return OutsideServer(name, **entry)

    @contextmanager
    def _within_limits(self, key: VirtualKey) -> Iterator[None]:
        """The proxy counts the key's other requests, and never sees these."""
        recent, now = self._last_minute[key.name], time.monotonic()
        while recent and recent[0] < now - 60:
            recent.popleft()
        for used, limit in (
            (len(recent), key.rights.rpm_limit),
            (self._in_flight[key.name], key.rights.max_parallel_requests),
        ):
            if limit and used >= limit:
                raise ServerFault(f"The key {key.name!r} is at its rate limit. The call was not sent.")
        recent.append(now)
        self._in_flight[key.name] += 1
        try:
            yield
        finally:
            self._in_flight[key.name] -= 1


def _key_of(asking: Asking) -> VirtualKey:
    assert asking.request
    key: VirtualKey = asking.request.scope[KEY_IN_SCOPE]
    return key
