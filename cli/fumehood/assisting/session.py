"""Runs one process of the assistant zone in its box, and talks to it."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fumehood.logfile import LogFile
from fumehood.runtimes import open_runtime
from fumehood.runtimes.base import Mount, Services
from fumehood.settings import Settings
from fumehood_core.assistant.callers import ADMIN, OPERATOR, Caller
from fumehood_core.assistant.channel import Channel
from fumehood_core.assistant.plan import AssistantPlan
from fumehood_core.errors import SetupError

ASSISTANT = ["python", "-m", "fumehood_assistant"]
PARTING_SECONDS = 5

AREAS = {
    "uploading": "fumehood.assisting.uploads",
    "workbench": "fumehood.assisting.workbench.handlers",
}
"""What a zone with assistants may ask of the host. It has read hostile files, so each request is suspect."""


@dataclass(frozen=True)
class Host:
    settings: Settings
    services: Services


def operator(settings: Settings) -> Caller:
    return Caller(name=OPERATOR, tenant=settings.lab.tenant, role=ADMIN)


def require_memory(settings: Settings) -> None:
    if not settings.mode_includes("kb"):
        raise SetupError(f"MODE={settings.mode} has no memory, which this needs. Use MODE=kb or full.")


@contextmanager
def open_host(settings: Settings) -> Iterator[Host]:
    require_memory(settings)
    with open_runtime(settings).services() as services:
        yield Host(settings, services)


@asynccontextmanager
async def open_assistant(
    host: Host, plan: AssistantPlan, *, indexing: bool = False, mounts: Sequence[Mount] = (), **options: Any
) -> AsyncIterator[Channel]:
    """Only a process that is `indexing` can write the index. `options` are those of `Services.job`."""
    index = Mount("index", Path(plan.index), writable=indexing)
    log = LogFile(str(host.settings.lab.state_folder("logs") / "assistant.log"))
    with (
        log.open() as stderr,
        host.services.job("assistant", ASSISTANT, [index, *mounts], stderr=stderr, **options) as process,
    ):
        assert process.stdin and process.stdout
        channel = Channel(AREAS if plan.roster else {}, host)
        await channel.open(process.stdout, process.stdin)
        try:
            await tell_plan(host, channel, plan)
            yield channel
        finally:
            await channel.close(PARTING_SECONDS)


async def tell_plan(host: Host, zone: Channel, plan: AssistantPlan) -> None:
    inside = host.services.path_inside(Mount("index", Path(plan.index)))
    await zone.call(plan.model_copy(update={"index": inside}))
