"""One lab's containers, networks and volumes, and what `up` asked to keep."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from fumehood.lab import Lab, templates
from fumehood.locks import locked
from fumehood.runtimes.compose.docker import docker, remove_containers
from fumehood_core.errors import SetupError

_FOR_DOCKER = ("PATH", "HOME", "USER", "TERM", "TMPDIR", "DOCKER_", "SSH_", "SSL_", "XDG_")


def docker_environment() -> dict[str, str]:
    """What the docker command needs. The rest of the user's environment must not reach compose.yaml."""
    return {name: value for name, value in os.environ.items() if name.startswith(_FOR_DOCKER)}


@dataclass(frozen=True)
class Kept:
    services: list[str] = field(default_factory=list)
    gateway_port: int | None = None
    langfuse_url: str | None = None


@dataclass(frozen=True)
class Project:
    lab: Lab

    @property
    def name(self) -> str:
        return f"fumehood-{hashlib.sha256(os.fsencode(self.lab.root)).hexdigest()[:10]}"

    def turn(self) -> AbstractContextManager[None]:
        """Held by whoever starts or stops containers."""
        return locked(self.lab.state_folder("compose"))

    @property
    def kept(self) -> Kept:
        return Kept(**json.loads(self._kept_file.read_bytes())) if self._kept_file.exists() else Kept()

    def keep(self, kept: Kept) -> None:
        draft = self._kept_file.with_suffix(".new")
        draft.write_text(json.dumps(asdict(kept)))
        draft.replace(self._kept_file)

    @property
    def _kept_file(self) -> Path:
        return self.lab.state / "compose" / "kept.json"

    def require_service(self, service: str) -> None:
        """A lab keeps the copy of compose.yaml that it was made with."""
        file = self.lab.file("compose.yaml")
        if not re.search(rf"(?m)^\s+{service}:".encode(), file.read_bytes()):
            raise SetupError(
                f"{file} has no `{service}` service, so it is older than this fumehood. Delete it to use "
                f"{templates() / 'compose.yaml'}, or copy that file and make your changes again."
            )

    def command(self, *arguments: str) -> list[str]:
        """The words after `docker`. Compose must not read .env by itself."""
        file = self.lab.file("compose.yaml")
        return [
            *("compose", "--project-name", self.name, "--file", str(file), "--env-file", os.devnull),
            *("--project-directory", str(self.lab.root), "--progress", "quiet", *arguments),
        ]

    def compose(self, variables: Mapping[str, str], *arguments: str) -> str:
        return docker(*self.command(*arguments), env=docker_environment() | dict(variables))

    def listed(self, *command: str, shape: str = "{{.Name}}", label: str = "") -> list[str]:
        """Runs one of docker's listing commands on this lab's things."""
        labels = filter(None, [f"com.docker.compose.project={self.name}", label])
        return docker(*command, "--format", shape, *(f"--filter=label={one}" for one in labels)).splitlines()

    def containers(self) -> dict[str, str]:
        """The services' containers by service, running or not. Jobs are left out."""
        return dict(self._all_containers())

    def _all_containers(self) -> list[list[str]]:
        """Each one's service and name. There may be many workers."""
        shape = '{{.Label "com.docker.compose.service"}} {{.Names}}'
        lines = self.listed("ps", "--all", shape=shape, label="com.docker.compose.oneoff=False")
        return [line.split() for line in lines]

    def stop(self, *, but: Collection[str] = ()) -> None:
        """Workers that were started by hand stay while `up` keeps a lab that can process files."""
        kept = {*but, *(["worker"] if "sandbox" in but else [])}
        unwanted = {name: service for service, name in self._all_containers() if service not in kept}
        # The gateway settles its ledger first, while Postgres is still there.
        for group in ({"gateway"}, set(unwanted.values()) - {"gateway"}):
            if names := [name for name, service in unwanted.items() if service in group]:
                docker("stop", *names)
        remove_containers(*unwanted)
        if not but and (networks := self.listed("network", "ls")):
            with suppress(SetupError):  # another command's job may still be on one
                docker("network", "rm", *networks)
