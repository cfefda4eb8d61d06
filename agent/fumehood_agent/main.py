"""Reads a plan from standard input and carries it out. See `fumehood_core.plan`."""

import asyncio
import resource
import signal
import sys
import threading
from contextlib import suppress

import uvloop

from fumehood_agent import job
from fumehood_agent.events import send
from fumehood_agent.failures import reason_to_stop
from fumehood_core.plan import Plan, Stopped


async def carry_out(plan: Plan) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    inbox: asyncio.Queue[bytes] = asyncio.Queue()

    def read_input() -> None:
        with suppress(RuntimeError):  # the run ended first
            for line in sys.stdin.buffer:
                loop.call_soon_threadsafe(inbox.put_nowait, line)
            loop.call_soon_threadsafe(stop.set)

    threading.Thread(target=read_input, daemon=True).start()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)
    if plan.role == "worker":
        from fumehood_agent import errands

        await errands.serve(plan, stop, inbox)
    elif plan.text_only:
        await job.gather_text(plan, stop)
    elif plan.dry_run:
        await job.dry_run(plan, stop)
    else:
        await job.run(plan, stop, inbox)


def main() -> int:
    plan = Plan.model_validate_json(sys.stdin.buffer.readline())
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    try:
        uvloop.run(carry_out(plan))
    except Exception as error:
        send(Stopped(message=reason_to_stop(error)))
        return 2
    return 0
