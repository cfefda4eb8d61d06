"""Talks to one server of outside tools. A session lasts one request, so callers share no state there."""

import asyncio
import functools
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, cast

import httpx2
from mcp import Client, MCPError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, Tool

LISTING_SECONDS = 5
REPLY_MIB = 4
MOST_PAGES = 10


class ServerFault(Exception):
    """Its message is for the caller, so it holds neither the server's address nor its headers."""


@dataclass(frozen=True, repr=False)
class OutsideServer:
    name: str
    url: str
    transport: str
    headers: dict[str, str]
    seconds: float

    async def list_tools(self) -> list[Tool]:
        tools: list[Tool] = []
        cursor = None
        async with self._session(min(self.seconds, LISTING_SECONDS)) as client:
            for _ in range(MOST_PAGES):
                page = await client.list_tools(cursor=cursor)
                tools += page.tools
                if not (cursor := page.next_cursor):
                    break
        return tools

    async def call(self, tool: str, arguments: dict[str, Any] | None) -> CallToolResult:
        """Sends it once: a call that failed may still have acted."""
        sent, result = False, None
        try:
            async with self._session(self.seconds) as client:
                sent = True
                result = await client.call_tool(tool, arguments)
        except ServerFault as fault:
            if result is None:  # or it was only the goodbye that failed
                outcome = "The call may have taken effect." if sent else "The call was not sent."
                raise ServerFault(f"{fault} {outcome}") from fault
        assert result is not None
        return result

    @asynccontextmanager
    async def _session(self, seconds: float) -> AsyncIterator[Client]:
        greeted = False
        try:
            async with asyncio.timeout(seconds), self._http() as http:
                if self.transport == "sse":
                    transport = sse_client(self.url, httpx_client_factory=self._http, max_sse_event_size=None)
                else:
                    transport = streamable_http_client(self.url, http_client=http, max_sse_event_size=None)
                async with Client(
                    transport,
                    mode="legacy" if self.transport == "sse" else "auto",
                    input_required_max_rounds=0,
                    validate_tool_results=False,
                    cache=None,
                ) as client:
                    greeted = True
                    yield client
        except Exception as error:
            raise ServerFault(f"The server {self.name!r} {_fault(error, seconds, greeted)}") from error

    def _http(self, *_: Any, **__: Any) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers={**self.headers, "accept-encoding": "identity"},
            timeout=httpx2.Timeout(None, connect=LISTING_SECONDS),
            verify=_certificates(),
            event_hooks={"response": [_screen]},
        )


@functools.cache  # loading them would be most of a call's time
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


async def _screen(response: httpx2.Response) -> None:
    if response.status_code in (401, 403):
        raise ServerFault("refused the gateway. Check its `auth_value` in gateway/config.yaml.")
    if response.headers.get("content-encoding", "identity") != "identity":
        raise ServerFault("compressed its reply, though it was asked not to.")
    response.stream = _Bounded(cast(httpx2.AsyncByteStream, response.stream))


@dataclass
class _Bounded(httpx2.AsyncByteStream):
    stream: httpx2.AsyncByteStream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self.stream:
            if (size := size + len(piece)) > REPLY_MIB << 20:
                raise ServerFault(f"sent a reply of more than {REPLY_MIB} MiB.")
            yield piece

    async def aclose(self) -> None:
        await self.stream.aclose()


def _fault(error: Exception, seconds: float, greeted: bool) -> str:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ServerFault):
        return str(error)
    if isinstance(error, TimeoutError):
        return f"did not answer in {seconds:g} s."
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
        return "could not be reached. Is it running?"
    if not greeted:
        return "does not answer as an MCP server. Check its `url` and `transport` in gateway/config.yaml."
    return f"failed: {error.message[:1000] if isinstance(error, MCPError) else type(error).__name__}."
