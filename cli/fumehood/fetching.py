"""Runs the web fetch apart from the lab: as a process, or as a container. Its token is its only secret."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NoReturn

from fumehood.config.keys import KEYS_FILE, load_keys
from fumehood.config.models import MODELS_FILE, load_models
from fumehood.settings import Settings
from fumehood_core import wiring
from fumehood_core.allowlist import PORT, Allowlist
from fumehood_core.confinement import Box, code_paths
from fumehood_core.confinement.entering import confine_files
from fumehood_core.errors import SetupError

TOOL = "fetch-fetch"
_FETCH = ["-P", "-m", "fumehood_fetch"]
_FOR_NAMES_AND_TLS = (
    "/etc/gai.conf /etc/host.conf /etc/hosts /etc/nsswitch.conf /etc/resolv.conf /etc/services "
    "/etc/ssl/cert.pem /etc/pki/tls/certs /etc/pki/tls/openssl.cnf /etc/ca-certificates /etc/crypto-policies "
    "/usr/local/share/ca-certificates /usr/share/crypto-policies"
)
_ENTRY = """
mcp_servers:
  fetch: {url: os.environ/FETCH_URL, auth_type: bearer_token, auth_value: os.environ/FETCH_TOKEN}"""


def run_fetch(settings: Settings, port: int | None) -> None:
    told = {name: settings.get(name) or "" for name in ("FETCH_ALLOW", "FETCH_ALLOW_PRIVATE")}
    if not (sites := Allowlist.parse(*told.values()).sites):
        raise SetupError("No host is allowed, so nothing could be fetched. Name one: --allow example.com")
    if "fetch" not in load_models(settings).mcp_servers:
        raise SetupError(f"The gateway does not know this server. Add it to {MODELS_FILE}:{_ENTRY}")
    if not any(key.allows_tool(TOOL) for key in load_keys(settings).by_name.values()):
        print(f"No key may use it yet. Add {TOOL} to a key's `tools` in {KEYS_FILE}.", file=sys.stderr)
    told["FETCH_TOKEN"] = settings.secret("FETCH_TOKEN")
    serving = f"Fetching from {', '.join(map(str, sites))}. Ctrl-C stops it."
    if settings.runtime == "compose":
        _in_a_container(settings, told, serving)
    else:
        _as_a_process(settings, told, serving, port or PORT)


def _as_a_process(settings: Settings, told: dict[str, str], serving: str, port: int) -> NoReturn:
    """Takes this process's place, so that nothing read from .env stays in its memory."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise SetupError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Try --port."
        ) from error
    listener.set_inheritable(True)
    settings.save({"FETCH_URL": f"http://127.0.0.1:{port}/mcp"})
    kept = {
        name: value for name, value in os.environ.items() if name.startswith(("SSL_CERT_", "LD_LIBRARY_"))
    }
    confine_files(_box(settings, kept))
    print(serving, file=sys.stderr, flush=True)
    os.execve(
        sys.executable, [sys.executable, *_FETCH], kept | told | {wiring.LISTEN: f"fd:{listener.fileno()}"}
    )


def _box(settings: Settings, kept: dict[str, str]) -> Box:
    named = [place for value in kept.values() for place in value.split(os.pathsep) if place]
    read = [*code_paths("fumehood_fetch"), *map(Path, (*_FOR_NAMES_AND_TLS.split(), *named))]
    return Box(read=read, hidden=[settings.lab.env_file, settings.lab.state])


def _in_a_container(settings: Settings, told: dict[str, str], serving: str) -> None:
    from fumehood.runtimes.compose.project import docker_environment
    from fumehood.runtimes.compose.services import ComposeServices

    with ExitStack() as cleanup:
        services = ComposeServices(settings, cleanup)
        services.project.require_service("fetch")
        environment = docker_environment() | told | {"FUMEHOOD_IMAGE": services.image}
        options = ["--rm", "--no-deps", "--no-TTY", "--use-aliases", f"--name={services.new_name()}"]
        settings.save({"FETCH_URL": "http://fetch:8000/mcp"})
        print(serving, file=sys.stderr)
        command = ["docker", *services.project.command("run", *options, "fetch")]
        if subprocess.run(command, env=environment, stdin=subprocess.DEVNULL).returncode:
            raise SetupError("The fetch container ended. The lines above may say why.")
