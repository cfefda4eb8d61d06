"""Answers the host's requests on standard input, until that closes."""

import os
import sys

import uvloop

from fumehood_assistant.zone import Zone


async def main() -> None:
    to_host = open(os.dup(1), "wb")  # noqa: SIM115 (the channel closes it)
    os.dup2(2, 1)  # what a library prints must not reach the channel
    async with Zone(os.environ) as zone:
        await zone.host.open(sys.stdin.buffer, to_host)
        await zone.host.closed.wait()


uvloop.run(main())
