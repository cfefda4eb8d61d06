"""`python -m fumehood_worker`: works until SIGTERM or Ctrl-C."""

import asyncio
import logging
import os
import resource
import signal
import sys
from contextlib import ExitStack, suppress
from typing import NoReturn

from fumehood_core.confinement.entering import landlock_version
from fumehood_core.errors import SetupError
from fumehood_kb.queue import UNREACHABLE
from fumehood_worker.config import Config, load_config
from fumehood_worker.shift import Shift, await_lab


async def work(config: Config) -> NoReturn:
    """Leaves without closing its connections, because one that is cut off may take minutes to close."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    waits = [asyncio.create_task(each) for each in (await_lab(config), stop.wait())]
    await next(asyncio.as_completed(waits))
    if not stop.is_set():
        with ExitStack() as closing, suppress(*UNREACHABLE):
            await Shift(config, closing).run(stop)
    if stop.is_set():
        os._exit(0)
    os.execv(sys.executable, sys.orig_argv)  # joins again as a new worker


def main() -> None:
    logging.basicConfig(level=logging.ERROR, format="%(asctime)s %(message)s")
    logging.getLogger("worker").setLevel(logging.INFO)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # two for each relayed call
    try:
        landlock_version()
        asyncio.new_event_loop().run_until_complete(work(load_config(os.environ)))
    except SetupError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(2)


if __name__ == "__main__":
    main()
