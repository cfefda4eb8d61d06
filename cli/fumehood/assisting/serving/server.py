"""Keeps the workers running until a signal says to stop."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fumehood.assisting.serving.edits import LOOK_SECONDS, Rules
from fumehood.assisting.serving.freshness import keep_fresh
from fumehood.assisting.serving.notices import tell
from fumehood.assisting.serving.port import Post, claim, share
from fumehood.assisting.session import Host, open_assistant, open_host, tell_plan
from fumehood.assisting.uploads import taking_uploads
from fumehood.assisting.uploads.storing import QUOTA_MIB
from fumehood.settings import Settings
from fumehood_core.assistant.channel import Channel
from fumehood_core.assistant.plan import AssistantPlan
from fumehood_core.assistant.serving import GRACE_SECONDS, Serve, Stop
from fumehood_core.assistant.uploading import MOST_UPLOAD_MIB
from fumehood_core.errors import SetupError

MOST_WORKERS = 8
"""Each may hold ten of Postgres's hundred connections."""
RESTART_SECONDS, MOST_RESTARTS = 1, 10
SIGNALS = (signal.SIGINT, signal.SIGTERM)


def serve(settings: Settings, assistants: Path | None, announce: Callable[[str], None]) -> None:
    """`announce` is given the URL once every worker is warm."""
    rules = Rules(settings, assistants)
    quota_mib = settings.number("API_UPLOAD_QUOTA_MIB", QUOTA_MIB, range(1, 10**9 + 1))
    workers = settings.number("API_WORKERS", 1, range(1, MOST_WORKERS + 1))
    request = Serve(
        listen="",
        requests_per_minute=settings.number("API_REQUESTS_PER_MINUTE", 300, range(1, 10**9 + 1)),
        upload_mib=settings.number("API_UPLOAD_MIB", 50, range(1, MOST_UPLOAD_MIB + 1)),
    )
    with claim(settings.number("API_PORT", 8000, range(65536))) as listener, open_host(settings) as host:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        _ = host.services.admin_url, host.services.gateway_address  # while Ctrl-C can still cut this short
        posts = share(listener, host.services, workers)
        crew = [Worker(host, rules, request, post) for post in posts]
        asyncio.run(_run(host, crew, quota_mib, lambda: announce(url)))


@dataclass
class Worker:
    host: Host
    rules: Rules
    request: Serve
    post: Post
    warm: asyncio.Event = field(default_factory=asyncio.Event)
    _serving: Channel | None = None
    _told: AssistantPlan | None = None
    _stopping: bool = False

    async def keep_running(self) -> None:
        """Gives up on one that has never been warm, or that fails many times without becoming so."""
        request = self.request.model_copy(update={"listen": self.post.listen})
        restarts_left = 0
        while not self._stopping:
            try:
                self._told = self.rules.plan
                async with open_assistant(self.host, self._told, **self.post.options) as zone:
                    async for _ in zone.stream(request):
                        self._serving, restarts_left = zone, MOST_RESTARTS
                        self.warm.set()
            except SetupError as error:
                if not restarts_left:
                    raise
                self._serving, restarts_left = None, restarts_left - 1
                tell(f"Starting a worker again. {error}")
                await asyncio.sleep(RESTART_SECONDS)

    async def catch_up(self) -> None:
        if self._serving and self._told is not self.rules.plan:
            self._told = self.rules.plan
            with suppress(SetupError):  # it has died, and the next starts with the new plan
                await tell_plan(self.host, self._serving, self._told)

    async def finish(self, running: asyncio.Task[None]) -> None:
        """Waits for the requests under way. A worker that is still starting has none."""
        self._stopping = True
        if self._serving:
            with suppress(SetupError, TimeoutError):
                async with asyncio.timeout(GRACE_SECONDS + 1):
                    await self._serving.call(Stop())
                    await running


async def _run(host: Host, workers: list[Worker], quota_mib: int, announce: Callable[[], None]) -> None:
    async def announce_and_keep_fresh() -> None:
        for worker in workers:
            await worker.warm.wait()
        announce()
        await keep_fresh(host)

    async def follow_edits() -> None:
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            await workers[0].rules.look()
            await asyncio.gather(*map(Worker.catch_up, workers))

    async with taking_uploads(host, workers[0].request.upload_mib, quota_mib):
        signalled = asyncio.create_task(_a_signal())
        running = [asyncio.create_task(worker.keep_running()) for worker in workers]
        tasks = [signalled, *map(asyncio.create_task, (announce_and_keep_fresh(), follow_edits())), *running]
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in ended:
                task.result()
            tell("Stopping.")
            await asyncio.gather(*map(Worker.finish, workers, running))
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


async def _a_signal() -> None:
    """A second one is a KeyboardInterrupt, and does not wait."""
    loop, arrived = asyncio.get_running_loop(), asyncio.Event()
    for number in SIGNALS:
        loop.add_signal_handler(number, arrived.set)
    try:
        await arrived.wait()
    finally:
        for number in SIGNALS:
            loop.remove_signal_handler(number)
            signal.signal(number, signal.default_int_handler)
