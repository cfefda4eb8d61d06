"""Gets one page, within limits of time, size and redirects."""

import asyncio
import socket
import zlib
from dataclasses import dataclass

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from fumehood_core.allowlist import Allowlist
from fumehood_fetch.guard import NotFetched, checked_url, may_connect

SECONDS = 20
MOST_REDIRECTS = 5
PAGE_MIB = 4
_REDIRECTS = (301, 302, 303, 307, 308)
_PRIVATE = "a private address"
_HEADERS = {
    "user-agent": "fumehood-fetch",
    "accept": "text/html, text/*;q=0.9, application/json;q=0.9",
    "accept-encoding": "gzip",
}


@dataclass(frozen=True)
class Page:
    url: URL
    media_type: str
    charset: str | None
    body: bytes


async def download(typed: str, allowlist: Allowlist, resolver: AbstractResolver | None = None) -> Page:
    url = checked_url(typed, allowlist)
    try:
        async with asyncio.timeout(SECONDS), _session(allowlist, resolver) as session:
            for _ in range(MOST_REDIRECTS + 1):
                async with session.get(url, allow_redirects=False) as response:
                    if response.status not in _REDIRECTS or "location" not in response.headers:
                        return Page(url, response.content_type, response.charset, await _body(response))
                try:
                    url = checked_url(response.headers["location"], allowlist, url)
                except NotFetched as error:
                    raise NotFetched(f"A redirect was not followed. {error}") from error
    except TimeoutError as error:
        raise NotFetched(f"The page did not arrive in {SECONDS} s.") from error
    except aiohttp.ClientSSLError as error:
        raise NotFetched(f"{url.host} has no certificate that this machine trusts.") from error
    except aiohttp.ClientConnectorError as error:
        problem = f"has {_PRIVATE}, which is refused" if _PRIVATE in str(error) else "could not be reached"
        raise NotFetched(f"{url.host} {problem}.") from error
    except (aiohttp.ClientError, zlib.error) as error:
        raise NotFetched(f"The reply from {url.host} was cut off or unreadable.") from error
    raise NotFetched(f"There were more than {MOST_REDIRECTS} redirects.")


def _session(allowlist: Allowlist, resolver: AbstractResolver | None) -> aiohttp.ClientSession:
    def open_socket(target: aiohttp.AddrInfoType) -> socket.socket:
        """Each connection starts here, after the lookup, so a name cannot change its address in between."""
        family, kind, protocol, _, (address, *_) = target
        if not may_connect(str(address), allowlist):
            raise OSError(None, _PRIVATE)
        return socket.socket(family, kind, protocol)

    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(resolver=resolver, socket_factory=open_socket),
        headers=_HEADERS,
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        trust_env=False,  # a proxy would connect in our place, unchecked
    )


async def _body(response: aiohttp.ClientResponse) -> bytes:
    if response.status >= 300:
        raise NotFetched(f"The server answered with status {response.status}.")
    if not (response.content_type.startswith("text/") or response.content_type.endswith(("json", "xml"))):
        raise NotFetched(
            f"This is {response.content_type[:80]}, not text. Put the file in the input instead."
        )
    most, body = PAGE_MIB << 20, bytearray()
    while len(body) <= most and (piece := await response.content.readany()):
        body += piece
    if len(body) <= most and response.headers.get("content-encoding", "identity").lower() != "identity":
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
        body[:] = unpacker.decompress(body, most + 1)
        if len(body) <= most and not unpacker.eof:
            raise zlib.error("cut off")
    if len(body) > most:
        raise NotFetched(f"The page is larger than {PAGE_MIB} MiB.")
    return bytes(body)
