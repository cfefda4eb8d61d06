"""Brings each tenant's index up to date after a run or a review."""

import asyncio
from contextlib import suppress

from fumehood.assisting.indexing import freshen
from fumehood.assisting.session import Host
from fumehood_core.errors import SetupError

LOOK_SECONDS = 1


async def keep_fresh(host: Host) -> None:
    """A tenant's long update holds up no other's."""
    watched: set[str] = set()
    async with asyncio.TaskGroup() as watchers:
        while True:
            indexed = {path.name for path in host.settings.lab.state_folder("index").glob("*/")}
            for tenant in indexed - watched:
                watchers.create_task(_watch(host, tenant))
            watched |= indexed
            await asyncio.sleep(LOOK_SECONDS)


async def _watch(host: Host, tenant: str) -> None:
    with suppress(SetupError):  # the folder is no tenant's; `freshen` reports its own failures
        settings = host.settings.for_tenant(tenant)
        while True:
            await freshen(host, settings, quick=True)
            await asyncio.sleep(LOOK_SECONDS)
