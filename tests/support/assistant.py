"""The assistant zone in the test's own process, on a lab's real gateway and Postgres, with no box."""

import os
from contextlib import asynccontextmanager

from fumehood.assisting.plan import make_plan
from fumehood.assisting.session import AREAS, open_host
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.channel import Channel


@asynccontextmanager
async def open_zone(lab, roster=None, **changes):
    """`changes` replace parts of the plan. The host's end of the channel is real too."""
    settings = lab.settings
    with open_host(settings) as host:
        async with Zone(host.services.environment_of("assistant")) as zone:
            zone.plan = make_plan(settings, roster).model_copy(update=changes)
            to_zone, to_host = os.pipe(), os.pipe()
            hosts_end = Channel(AREAS, host)
            await hosts_end.open(os.fdopen(to_host[0], "rb"), os.fdopen(to_zone[1], "wb"))
            await zone.host.open(os.fdopen(to_zone[0], "rb"), os.fdopen(to_host[1], "wb"))
            try:
                yield zone
            finally:
                await hosts_end.close()
                await zone.host.close()
