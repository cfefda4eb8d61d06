"""Runs one tool in a process group that it cannot leave, and ends that group at the first limit passed.

The warden reads no file's content. The tool's own box is narrower, and cannot signal the warden.
"""

import os
import select
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from fumehood_core.confinement import kernel
from fumehood_workbench import gauges
from fumehood_workbench.bench import Bench
from fumehood_workbench.cell import enter_cell

WATCH_SECONDS = 0.01
DISK_SECONDS = 0.05
STOPPED = 124


def supervise(bench: Bench, tool: Callable[[], int]) -> int:
    """Returns the tool's exit code."""
    os.sched_setaffinity(0, [kernel.call("sched_getcpu")])  # one core limits what happens between two looks
    group, lifeline = _start_undertaker()
    try:
        if not (worker := os.fork()):
            _work(bench, tool, group, lifeline)
        with suppress(OSError):  # the worker does the same, and either may be first
            os.setpgid(worker, group)
        passed = _watch(bench, worker, group)
    finally:
        os.killpg(group, signal.SIGKILL)
        os.waitpid(group, 0)
    code = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    if passed:
        os.write(1, f"\n[Stopped at the limit of {passed}.]\n".encode())
        return STOPPED
    return code if code >= 0 else 128 - code


def _start_undertaker() -> tuple[int, int]:
    """It leads the group, and ends it if the warden dies, as the warden does with the host."""
    waiting, lifeline = os.pipe()
    if not (undertaker := os.fork()):
        os.close(lifeline)
        os.read(waiting, 1)
        os.killpg(os.getpid(), signal.SIGKILL)
    os.close(waiting)
    os.setpgid(undertaker, undertaker)
    return undertaker, lifeline


def _work(bench: Bench, tool: Callable[[], int], group: int, lifeline: int) -> NoReturn:
    code = 1
    try:
        os.setpgid(0, group)
        os.close(lifeline)  # only now, so that the undertaker cannot act before this is in its group
        os.dup2(1, 2)
        enter_cell(bench)
        code = tool()
        sys.stdout.flush()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def _watch(bench: Bench, worker: int, group: int) -> str | None:
    """Returns the limit that was passed, or None once the worker has ended."""
    limits, on_disk = bench.limits, list[str]()

    def watch_disk() -> None:  # apart, lest many files delay the count of processes
        disk = gauges.Disk(bench.folder, limits)
        while not (passed := disk.limit_passed()):
            time.sleep(DISK_SECONDS)
        on_disk.append(passed)

    threading.Thread(target=watch_disk, daemon=True).start()
    ended, deadline = os.pidfd_open(worker), time.monotonic() + limits.seconds
    while not select.select([ended], [], [], WATCH_SECONDS)[0]:
        if time.monotonic() > deadline:
            return f"{limits.seconds:g} seconds"
        if passed := gauges.limit_passed_by(group, limits) or next(iter(on_disk), None):
            return passed
    return None
