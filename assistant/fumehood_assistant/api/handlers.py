"""One worker of `fumehood serve`, from its socket to its last request."""

import asyncio
from collections.abc import AsyncIterator

import uvicorn

from fumehood_assistant.api.app import make_app, warm_up
from fumehood_assistant.api.gate import BODY_BYTES, Gate
from fumehood_assistant.api.health import health_of
from fumehood_assistant.api.keys import Keys
from fumehood_assistant.api.responses import SECURITY_HEADERS
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.serving import GRACE_SECONDS, Serve, Stop
from fumehood_core.serving import listening_socket, server_config


async def _stopping(zone: Zone) -> asyncio.Event:
    return asyncio.Event()


async def _serve(zone: Zone, request: Serve) -> AsyncIterator[None]:
    app, keys, health = make_app(zone), Keys(zone, request.requests_per_minute), await zone.part(health_of)
    config = server_config(
        Gate(app, zone, keys, health.warm, request.upload_mib),
        lifespan="off",
        http="h11",  # httptools sets no limit on a request's headers, which come before its key
        headers=list(SECURITY_HEADERS.items()),
        ws_max_size=BODY_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    serving = asyncio.create_task(server.serve([listening_socket(request.listen)]))
    watching = asyncio.create_task(keys.watch_for_revocations())
    stopping = asyncio.create_task((await zone.part(_stopping)).wait())
    try:
        await asyncio.gather(warm_up(app, zone), health.wake_services())
        health.warm.set()
        yield None
        await asyncio.wait([serving, stopping], return_when=asyncio.FIRST_COMPLETED)
        server.should_exit = True
        await serving
    finally:
        for task in (serving, watching, stopping):
            task.cancel()


async def _stop(zone: Zone, request: Stop) -> None:
    (await zone.part(_stopping)).set()


HANDLERS = {Serve: _serve, Stop: _stop}
