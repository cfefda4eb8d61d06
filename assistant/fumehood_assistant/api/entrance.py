"""Under Compose, carries connections from the published port to the workers, which have no route out."""

import asyncio
import socket
import sys
from collections import deque
from contextlib import suppress

import uvloop

from fumehood_core.assistant.serving import INSIDE_PORT
from fumehood_kb.relay import Streams, copy

PATIENCE_SECONDS = 60
"""A connection waits this long for a worker to start, as it would in a listening socket's queue."""


async def _reach_one(workers: deque[str]) -> Streams:
    workers.rotate()
    async with asyncio.timeout(PATIENCE_SECONDS):
        while True:
            for worker in list(workers):
                with suppress(OSError):
                    connecting = asyncio.open_connection(worker, INSIDE_PORT, family=socket.AF_INET)
                    return await asyncio.wait_for(connecting, 1)
            await asyncio.sleep(0.1)


async def main(workers: deque[str]) -> None:
    async def carry(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        with suppress(TimeoutError):
            from_worker, to_worker = await _reach_one(workers)
            await asyncio.gather(copy(from_client, to_worker), copy(from_worker, to_client))
        to_client.close()

    await (await asyncio.start_server(carry, "0.0.0.0", INSIDE_PORT, backlog=2048)).serve_forever()


if __name__ == "__main__":
    uvloop.run(main(deque(sys.argv[1:])))
