"""A command's use of the containers."""

import itertools
import secrets
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any

from fumehood.runtimes import zones
from fumehood.runtimes.base import Mount, Zone, wait_in_background
from fumehood.runtimes.compose import doorway, langfuse
from fumehood.runtimes.compose.docker import docker, inspect, remove_containers, require_engine
from fumehood.runtimes.compose.image import ensure_image
from fumehood.runtimes.compose.janitor import janitor
from fumehood.runtimes.compose.mounts import mounted, path_inside
from fumehood.runtimes.compose.project import Project, docker_environment
from fumehood.runtimes.compose.tunnel import admin_tunnel
from fumehood.runtimes.database import prepare_database
from fumehood.settings import Settings
from fumehood_core import wiring
from fumehood_core.errors import SetupError

GATEWAY, SANDBOX, MOCK = "http://gateway:4000", "http://sandbox:8000", "http://mock:8000"
MEMORY = "host=kb dbname=fumehood"
PSQL = ("psql", "--pset=pager=off")  # the image has no pager worth using


def services_of_mode(settings: Settings) -> list[str]:
    """Postgres holds the ledger, so every mode has it."""
    return ["kb", "mock", "gateway", *(["sandbox"] if settings.mode_includes("agent") else [])]


class ComposeServices:
    def __init__(self, settings: Settings, cleanup: ExitStack) -> None:
        self._settings, self._cleanup = settings, cleanup
        self._numbers = itertools.count(1)
        self.project = Project(settings.lab)
        self.prefix = f"{self.project.name}-job-{secrets.token_hex(4)}"

    @cached_property
    def image(self) -> str:
        """Every container needs this, so this is also where the janitor starts."""
        require_engine()
        image = ensure_image(self._settings)
        self._cleanup.enter_context(janitor(self.project, self.prefix))
        return image

    def new_name(self) -> str:
        """A name for a container that is to be removed when this command ends, however it ends."""
        return f"{self.prefix}-{next(self._numbers)}"

    @cached_property
    def _database(self) -> tuple[str, dict[str, str]]:
        """The administrator's connection string, and each zone's."""
        from fumehood_kb.setup import login_url

        if self._settings.get("KB_URL"):
            raise SetupError("The containers have no route to KB_URL. Unset it, or use RUNTIME=local.")
        self._start({}, "kb")
        admin_url = self._cleanup.enter_context(admin_tunnel(self.project.containers()["kb"]))
        logins, passwords = (
            prepare_database(self._settings, admin_url),
            zones.database_passwords(self._settings),
        )
        return admin_url, {zone: login_url(MEMORY, logins[zone], passwords[zone]) for zone in passwords}

    @property
    def admin_url(self) -> str:
        return self._database[0]

    @cached_property
    def gateway_address(self) -> str:
        settings, kept = self._settings, self.project.kept
        told = zones.gateway_environment(
            settings, mock=MOCK, sandbox=SANDBOX, ledger_url=self._database[1]["gateway"]
        )
        if "sandbox" in kept.services:  # a command in a lower mode leaves the gateway as `up` made it
            told |= {wiring.SANDBOX_URL: SANDBOX, **zones.sandbox_environment(settings)}
        if langfuse.is_own(settings, self.project):
            told["LANGFUSE_BASE_URL"] = langfuse.FROM_THE_GATEWAY
        told |= zones.mock_environment(settings) | {"FUMEHOOD_GATEWAY_PORT": str(kept.gateway_port or "")}
        if ports := doorway.ports_on_host(told.values()):
            self._start_with_doorway(told, ports)
        else:
            self._start(told, *services_of_mode(settings))
        return f"http://{docker('port', self.project.containers()['gateway'], '4000').split()[0]}"

    def _start_with_doorway(self, told: dict[str, str], ports: set[int]) -> None:
        with self.project.turn():  # the network must exist before its address can be known
            self.project.compose(self._with_image(told), "create", "--no-recreate", "gateway")
        edge = inspect("network", f"{self.project.name}_edge")[0]["IPAM"]["Config"][0]
        needed = doorway.is_ours(edge["Gateway"])
        told = told | ({"FUMEHOOD_HOST_ADDRESS": edge["Gateway"]} if needed else {})
        self._start(told, *services_of_mode(self._settings))
        if needed:
            doorway.open_doorway(edge["Gateway"], edge["Subnet"], ports, self.project.containers()["gateway"])

    def _start(self, told: Mapping[str, str], *services: str) -> None:
        """Compose leaves alone whatever already runs with these settings."""
        variables = self._with_image(told)
        with self.project.turn():
            try:
                self.project.compose(variables, "up", "--detach", "--wait", "--wait-timeout=240", *services)
            except SetupError as error:
                raise SetupError(f"{error}{self._last_words(services)}") from error

    def _last_words(self, services: Sequence[str]) -> str:
        """Of each service that failed. Its log goes when its container does."""
        words = ""
        for service, name in self.project.containers().items():
            state = inspect("container", name)[0]
            if service in services and (state["RestartCount"] or state["State"]["ExitCode"]):
                words += f"\n{self.project.compose({}, 'logs', '--no-color', '--tail=10', service)}"
        return words

    def _with_image(self, told: Mapping[str, str]) -> dict[str, str]:
        return {"FUMEHOOD_IMAGE": self.image, **told}

    def path_inside(self, mount: Mount) -> str:
        return path_inside(mount)

    @contextmanager
    def job(
        self, zone: Zone, argv: Sequence[str], mounts: Sequence[Mount] = (), **streams: Any
    ) -> Iterator[subprocess.Popen[bytes]]:
        """`name`, among the streams, names the container."""
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **streams}
        with self._container(zone, argv, mounts, ["--no-TTY"], start_new_session=True, **streams) as process:
            yield process

    def publish(self, port: int, inside: int, containers: Sequence[str]) -> None:
        """Until this command ends, connections to the loopback port go to these containers in turn."""
        self.project.require_service("entrance")
        options = [
            "--detach",
            "--no-deps",
            f"--name={self.new_name()}",
            f"--publish=127.0.0.1:{port}:{inside}",
        ]
        argv = ["python", "-m", "fumehood_assistant.api.entrance", *containers]
        variables = self._with_image({})
        with self.project.turn():
            self.project.compose(variables, "run", *options, "entrance", *argv)

    def shell(self, mounts: Sequence[Mount], arguments: Sequence[str]) -> int:
        options = [f"--workdir={path_inside(mounts[0])}", "--env=HOME=/scratch", r"--env=PS1=agent:\w\$ "]
        options += [f"--env={mount.name.upper()}={path_inside(mount)}" for mount in mounts]
        options += [] if _on_a_terminal() else ["--no-TTY"]
        with self._container("agent", ["bash", "--norc", *arguments], mounts, options) as process:
            return wait_in_background(process)

    def psql(self, arguments: Sequence[str]) -> int:
        _ = self.admin_url  # starts and migrates it
        options = ["--interactive", *(["--tty"] if _on_a_terminal() else [])]
        command = ["docker", "exec", *options, self.project.containers()["kb"], *PSQL, *arguments]
        return wait_in_background(subprocess.Popen(command))

    @contextmanager
    def _container(
        self,
        zone: Zone,
        argv: Sequence[str],
        mounts: Sequence[Mount],
        options: list[str],
        name: str | None = None,
        **streams: Any,
    ) -> Iterator[subprocess.Popen[bytes]]:
        self.project.require_service(zone)
        environment = docker_environment() | self._with_image({})
        with mounted(zone, self._settings.lab, mounts) as (places, volumes):
            environment |= places | self._environment_of(zone)
            name = name or self.new_name()
            run = self.project.command("run", "--rm", "--no-deps", f"--name={name}", *options, *volumes)
            process = subprocess.Popen(["docker", *run, zone, *argv], env=environment, **streams)
            try:
                yield process
            finally:
                remove_containers(name)
                process.kill()
                with suppress(BrokenPipeError), process:  # closes its pipes, and reaps it
                    pass

    def _environment_of(self, zone: Zone) -> dict[str, str]:
        if zone not in ("agent", "assistant"):
            return {}
        _ = self.gateway_address  # starts the services
        database = self._database[1][zone]
        if zone == "assistant":
            return zones.assistant_environment(gateway=GATEWAY, database_url=database)
        return zones.agent_environment(self._settings, gateway=GATEWAY, sandbox=SANDBOX, memory_url=database)


def _on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
