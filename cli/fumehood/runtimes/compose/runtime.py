"""Starts, stops and shows a lab of containers."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from fumehood.runtimes.base import ServiceState
from fumehood.runtimes.compose import langfuse
from fumehood.runtimes.compose.docker import docker, remove_containers, require_engine
from fumehood.runtimes.compose.project import Kept, Project, docker_environment
from fumehood.runtimes.compose.services import ComposeServices, services_of_mode
from fumehood.runtimes.logs import print_logs
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.terminal import inert

JOBS = ("agent", "assistant")
"""A job's container is gone when it ends, so the host keeps its log."""


@dataclass(frozen=True)
class ComposeRuntime:
    settings: Settings

    @property
    def _project(self) -> Project:
        return Project(self.settings.lab)

    @contextmanager
    def services(self) -> Iterator[ComposeServices]:
        with ExitStack() as cleanup:
            yield ComposeServices(self.settings, cleanup)

    def up(self) -> None:
        """The janitor then stops whatever a higher mode had kept."""
        settings, project = self.settings, self._project
        before, port = project.kept, settings.gateway_port
        with self.services() as services:
            _ = services.admin_url  # what can fail quickly comes before Langfuse's long start
            url = langfuse.start(settings, project) if settings.mode_includes("full") else None
            if not url:
                langfuse.forget(settings, project)
            project.keep(Kept([*services_of_mode(settings), *(langfuse.SERVICES if url else ())], port, url))
            try:
                _ = services.gateway_address
            except BaseException:
                if before.langfuse_url != url:
                    langfuse.forget(settings, project)
                project.keep(before)
                raise

    def down(self) -> None:
        require_engine()
        project = self._project
        langfuse.forget(self.settings, project)
        with project.turn():
            project.keep(Kept())
            project.stop()

    def states(self) -> list[ServiceState]:
        require_engine()
        shape = '{{.Label "com.docker.compose.service"}}\t{{.State}}\t{{.Status}}\t{{.Ports}}'
        rows = (line.split("\t") for line in sorted(self._project.listed("ps", "--all", shape=shape)))
        return [ServiceState(name, state, ", ".join(filter(None, rest))) for name, state, *rest in rows]

    def logs(self, names: Sequence[str], *, lines: int, follow: bool) -> None:
        require_engine()
        project = self._project
        running = project.containers()
        for unknown in set(names).difference(running, JOBS):
            raise SetupError(
                f"No service {unknown!r} is running. Choose from: {', '.join([*JOBS, *running])}."
            )
        services = [name for name in names or running if name not in JOBS]
        if jobs := [name for name in names or JOBS if name in JOBS]:
            print_logs(self.settings.lab, jobs, lines=lines, follow=follow and not services)
        if services:
            options = ["--no-color", f"--tail={lines}", *(["--follow"] if follow else [])]
            command = ["docker", *project.command("logs", *options, *services)]
            with subprocess.Popen(
                command, env=docker_environment(), stdout=subprocess.PIPE, errors="replace"
            ) as process:
                for line in process.stdout or ():
                    print(inert(line.rstrip().expandtabs()), flush=True)

    def erase(self) -> None:
        project = self._project
        require_engine()
        remove_containers(*project.listed("ps", "--all", shape="{{.Names}}"))
        self.down()
        if volumes := project.listed("volume", "ls"):
            docker("volume", "rm", *volumes)
