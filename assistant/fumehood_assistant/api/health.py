"""GET /health: whether this worker could answer a request now."""

import asyncio
import time
from collections.abc import Awaitable
from typing import Literal

import aiohttp
import psycopg
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from fumehood_assistant.api.keys import ask
from fumehood_assistant.models import gateway_client
from fumehood_assistant.zone import Zone

PROBE_SECONDS = 2
WAKING_SECONDS = 120
REUSED_SECONDS = 0.5
"""The route needs no key, so callers share one look at the services."""

router = APIRouter(tags=["health"])


class Report(BaseModel):
    status: Literal["ok", "starting", "unavailable"]
    away: list[Literal["database", "gateway"]] = []


class Health:
    def __init__(self, zone: Zone) -> None:
        self.warm = asyncio.Event()
        self._zone, self._looking = zone, asyncio.Lock()
        self._last, self._good_until = Report(status="starting"), 0.0

    async def wake_services(self) -> None:
        """The local gateway starts at its first connection."""
        await self._look(WAKING_SECONDS)

    async def report(self) -> Report:
        async with self._looking:
            if self.warm.is_set() and time.monotonic() >= self._good_until:
                self._last = await self._look(PROBE_SECONDS)
                self._good_until = time.monotonic() + REUSED_SECONDS
        return self._last

    async def _look(self, seconds: float) -> Report:
        probes = {"database": ask(self._zone, "select 1"), "gateway": self._ask_gateway()}
        answers = await asyncio.gather(*(_answers(probe, seconds) for probe in probes.values()))
        away = [name for name, answered in zip(probes, answers, strict=True) if not answered]
        return Report.model_validate({"status": "unavailable" if away else "ok", "away": away})

    async def _ask_gateway(self) -> None:
        gateway = await self._zone.part(gateway_client)
        async with gateway.get("/health/liveliness", raise_for_status=True) as response:
            await response.read()


async def _answers(probe: Awaitable[object], seconds: float) -> bool:
    try:
        await asyncio.wait_for(probe, seconds)
    except (TimeoutError, psycopg.OperationalError, aiohttp.ClientError):
        return False
    return True


async def health_of(zone: Zone) -> Health:
    return Health(zone)


@router.head("/health", include_in_schema=False)
@router.get("/health", responses={503: {"model": Report}})
async def health(request: Request, response: Response) -> Report:
    """200 once this worker is warm, and while Postgres and the gateway answer. It needs no key."""
    report: Report = await (await request.app.state.zone.part(health_of)).report()
    response.status_code = 200 if report.status == "ok" else 503
    return report
