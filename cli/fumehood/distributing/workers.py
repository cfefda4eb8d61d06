"""Starts workers: processes on the local runtime, and containers under Compose."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from fumehood.config.models import master_key
from fumehood.distributing.access import prepare_queue, worker_password
from fumehood.runtimes import open_runtime, zones
from fumehood.runtimes.base import Mount, Services
from fumehood.runtimes.compose.mounts import mounted
from fumehood.runtimes.compose.project import docker_environment
from fumehood.runtimes.compose.services import GATEWAY, MEMORY, ComposeServices
from fumehood.runtimes.local.boxes import box_of
from fumehood.runtimes.local.control import base_environment, python
from fumehood.settings import Settings
from fumehood_core import wiring
from fumehood_core.confinement.kernel import die_with
from fumehood_core.errors import SetupError
from fumehood_core.terminal import inert
from fumehood_kb.queue import queue_of
from fumehood_kb.setup import login_url


def run_workers(settings: Settings, source: Path, count: int) -> None:
    with _joined(settings, source) as (services, told):
        if not isinstance(services, ComposeServices):
            listen = {wiring.LISTEN: place} if (place := settings.get(wiring.LISTEN)) else {}
            run_processes(told | listen, count)
            return
        up = services.project.command("up", "--no-deps", "--no-color", f"--scale=worker={count}", "worker")
        try:
            _follow([["docker", *up]], docker_environment() | told)
        finally:
            services.project.compose(told, "rm", "--force", "--stop", "worker")


def run_processes(told: Mapping[str, str], count: int) -> None:
    _follow([python("-m", "fumehood_worker")] * count, base_environment() | dict(told))


def worker_environment(settings: Settings, source: Path) -> dict[str, str]:
    """For workers that something else starts."""
    if not open_runtime(settings).states():
        raise SetupError("The lab is down, so these workers would have nothing to join. Run `fumehood up`.")
    with _joined(settings, source) as (services, told):
        if isinstance(services, ComposeServices):
            return told | {"COMPOSE_PROJECT_NAME": services.project.name}
        return told | {wiring.GATEWAY: f"http://127.0.0.1:{settings.gateway_port}"}


@contextmanager
def _joined(settings: Settings, source: Path) -> Iterator[tuple[Services, dict[str, str]]]:
    runtime = open_runtime(settings)
    with runtime.services() as services:
        database = services.admin_url
        logins = prepare_queue(settings, database)
        with runtime.services() as briefly:  # holding on to the gateway would keep a run from reloading it
            gateway = briefly.gateway_address
        told = {}
        if isinstance(services, ComposeServices):
            database, gateway = MEMORY, GATEWAY
            told = _for_containers(settings, source) | {"FUMEHOOD_IMAGE": services.image}
        private = (path.resolve() for path in box_of("agent", settings.lab, []).hidden)
        hidden = [str(path.relative_to(source)) for path in private if path.is_relative_to(source)]
        agent_password = zones.database_passwords(settings)["agent"]
        told |= {
            wiring.GATEWAY: gateway,
            wiring.MEMORY_URL: login_url(database, logins["agent"], agent_password),
            wiring.QUEUE_URL: login_url(database, logins["worker"], worker_password(settings)),
            wiring.QUEUE: queue_of(str(source)),
            wiring.WORKER_SECRET: wiring.worker_secret(master_key(settings)),
            wiring.WORKER_INPUT: str(source),
            wiring.WORKER_HIDDEN: json.dumps(hidden),
        }
        yield services, told


def _for_containers(settings: Settings, source: Path) -> dict[str, str]:
    with mounted("agent", settings.lab, [Mount("input", source)]) as (places, _):
        if places["FUMEHOOD_INPUT"] != str(source):  # a copy, which would go stale
            raise SetupError(
                f"Only root can read all of {source}, and no container runs as root. "
                "Let others read it, or run fumehood as its owner."
            )
        return {name: places[name] for name in ("FUMEHOOD_INPUT", "FUMEHOOD_USER")}


def _follow(commands: Sequence[Sequence[str]], environment: Mapping[str, str]) -> None:
    """Shows their logs until Ctrl-C, and then lets them finish. An agent writes there too."""
    reading, writing = os.pipe()
    processes = [
        subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=writing,
            stderr=writing,
            start_new_session=True,
            preexec_fn=partial(die_with, os.getpid()) if sys.platform == "linux" else None,
        )
        for command in commands
    ]
    os.close(writing)
    with open(reading, errors="replace") as log:
        try:
            for line in log:
                print(inert(line.rstrip()), file=sys.stderr, flush=True)
        finally:
            for process in processes:
                process.terminate()
            log.read()
            for process in processes:
                process.wait()
    raise SetupError("The workers have ended, for the reason above.")
