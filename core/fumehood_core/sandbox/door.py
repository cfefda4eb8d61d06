"""The client's side of the upload door, where bytes go around the gateway."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import BinaryIO

import aiohttp
from pydantic import ValidationError

from fumehood_core.addresses import open_session
from fumehood_core.batching import Batcher
from fumehood_core.content import PIECE_BYTES, Content
from fumehood_core.errors import ItemError
from fumehood_core.sandbox_messages import (
    BATCH_FILES,
    MIB,
    MOST_UPLOAD_BYTES,
    REPLY_BYTES_HEADER,
    SIZES_HEADER,
    Uploaded,
)

SMALL_BYTES = 64 * 1024
"""Files up to this size share a request."""
TICK_SECONDS = 0.02
"""They leave on the next tick, so that files which trickle in share one too."""


class Unavailable(Exception):
    """The sandbox or the gateway may be restarting: try again from the upload."""


def malformed() -> ItemError:
    return ItemError("reply_malformed", "The sandbox's reply is not what was asked for.")


class Door:
    def __init__(self, address: str, token: str) -> None:
        self._session = open_session(address)
        self._session.headers["authorization"] = f"Bearer {token}"
        self._small = Batcher(self._post, most=BATCH_FILES)

    async def close(self) -> None:
        await self._session.close()

    async def upload(self, content: Content) -> str:
        """Gives a handle, once the sandbox has room."""
        if content.size <= SMALL_BYTES:
            await asyncio.sleep(-time.monotonic() % TICK_SECONDS)
            uploaded = await self._small.submit(content)
        else:
            (uploaded,) = await self._post([content])
        if uploaded.sha256 != content.sha256:
            await self.release(uploaded.handle)
            raise ItemError("file_changed", "The file changed while it was being read. Run again.")
        return uploaded.handle

    async def release(self, handle: str) -> None:
        """A courtesy: what is not released expires."""
        with suppress(aiohttp.ClientError, TimeoutError):
            async with self._session.delete(f"/blobs/{handle}", timeout=aiohttp.ClientTimeout(total=5)):
                pass

    async def collect(self, handle: str, most_bytes: int, into: BinaryIO | None, most_into: int) -> bytes:
        """Waits for a reply, and copies whatever follows it to `into`."""
        async with self._session.get(f"/blobs/{handle}") as response:
            _require_success(response)
            size = response.headers.get(REPLY_BYTES_HEADER, "")
            if not size.isdecimal() or int(size) > most_bytes:
                raise malformed()
            try:
                untrusted_reply = await response.content.readexactly(int(size))
            except EOFError as error:
                raise Unavailable("the sandbox stopped in the middle of a reply") from error
            async for piece in response.content.iter_chunked(PIECE_BYTES):
                most_into -= len(piece)
                if into is None or most_into < 0:
                    raise malformed()
                into.write(piece)
            return untrusted_reply

    async def _post(self, contents: list[Content]) -> list[Uploaded]:
        sizes = [content.size for content in contents]
        headers = {SIZES_HEADER: ",".join(map(str, sizes)), "content-length": str(sum(sizes))}
        async with self._session.post("/blobs", data=_end_to_end(contents), headers=headers) as response:
            _require_success(response)
            if (response.content_length or PIECE_BYTES) >= PIECE_BYTES:
                raise malformed()
            untrusted_lines = (await response.read()).splitlines()
        if len(untrusted_lines) != len(contents):
            raise malformed()
        try:
            return [Uploaded.model_validate_json(line) for line in untrusted_lines]
        except ValidationError as error:
            raise malformed() from error


async def _end_to_end(contents: list[Content]) -> AsyncIterator[bytes]:
    gathered = bytearray()
    for content in contents:
        pieces = content.pieces()
        missing = content.size
        while missing:
            # A file that shrank or failed is padded, so that it alone fails, by its hash.
            piece = b""
            with suppress(OSError):
                piece = next(pieces, b"")
            piece = piece or bytes(min(missing, PIECE_BYTES))
            missing -= len(piece)
            if len(contents) == 1:  # spares a large file two copies
                yield piece
                continue
            gathered += piece
            if len(gathered) >= PIECE_BYTES:
                yield bytes(gathered)
                gathered.clear()
    yield bytes(gathered)


def _require_success(response: aiohttp.ClientResponse) -> None:
    if response.status == 401:
        raise ItemError(
            "sandbox_refused", "The sandbox refused the upload token. Run `fumehood down`, then retry."
        )
    if response.status == 413:
        raise ItemError("file_too_large", f"The sandbox takes no file over {MOST_UPLOAD_BYTES // MIB} MiB.")
    if response.status != 200:
        raise Unavailable(f"the upload door answered {response.status}")
