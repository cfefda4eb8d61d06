"""Runs the `docker` command, and turns its failures into advice."""

import json
import subprocess
from collections.abc import Mapping
from typing import Any

from fumehood_core.errors import SetupError


def docker(*arguments: str, env: Mapping[str, str] | None = None) -> str:
    """Returns what it printed."""
    try:
        done = subprocess.run(
            ["docker", *arguments], env=env, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
        )
    except FileNotFoundError as error:
        raise SetupError("Docker is not installed. Install it, or on Linux use RUNTIME=local.") from error
    if done.returncode:
        raise SetupError(f"`docker {arguments[0]}` failed: {done.stderr.strip()[-2000:]}")
    return done.stdout.strip()


def require_engine() -> None:
    docker("--version")
    for arguments, advice in (
        (("version",), "Start Docker, and check that this user may use it."),
        (("compose", "version"), "Install Compose v2, the `docker compose` plugin."),
    ):
        try:
            docker(*arguments)
        except SetupError as error:
            raise SetupError(f"{error}\n{advice}") from error


def inspect(kind: str, *names: str) -> list[dict[str, Any]]:
    return list(json.loads(docker(kind, "inspect", *names))) if names else []


def remove_containers(*names: str) -> None:
    """Those that have already gone are no error."""
    if names:
        command = ["docker", "rm", "--force", "--volumes", *names]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, start_new_session=True)
