"""Runs a model's code, and says what there is to run."""

import os
import platform
import shutil
import signal
import sys
from datetime import UTC, datetime
from typing import NoReturn

from fumehood_workbench.bench import Bench

_USEFUL = "awk bash bzip2 cut diff file find git grep gzip jq perl python sed sort tar unzip xargs xz zip"


def shell(bench: Bench, command: str, items: list[str]) -> NoReturn:
    become(shutil.which("bash") or "sh", "-c", "--", command)


def python(bench: Bench, code: str, items: list[str]) -> NoReturn:
    become(sys.executable, "-P", "-c", code)  # without -P, an item named csv.py would be imported


def become(*argv: str) -> NoReturn:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvp(argv[0], argv)


def system_facts(bench: Bench) -> None:
    """No name of a host, user or path, and no kernel version."""
    print(f"time: {datetime.now(UTC):%A %Y-%m-%d %H:%M:%S} UTC")
    print(f"system: {platform.system()} on {platform.machine()}")
    print(f"python: {platform.python_version()}, with numpy, pyarrow and Pillow")
    print("programs:", *filter(shutil.which, _USEFUL.split()))
    print("network: none")
    print("limits of a call: one core,", ", ".join(f"{k}={v:g}" for k, v in bench.limits._asdict().items()))
