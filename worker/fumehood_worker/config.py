"""What a worker is told."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from fumehood_core import wiring
from fumehood_core.errors import SetupError


@dataclass(frozen=True, repr=False)
class Config:
    queue_url: str
    queue: str
    memory_url: str
    gateway: str
    secret: str
    input: Path
    hidden: list[Path]
    listen: str | None
    inherited: dict[str, str]
    """All that the agent and the sandbox get of this process's environment."""


def load_config(environment: Mapping[str, str]) -> Config:
    def required(name: str) -> str:
        if not environment.get(name):
            raise SetupError(f"{name} is not set. `fumehood worker --env` prints what a worker needs.")
        return environment[name]

    source = Path(required(wiring.WORKER_INPUT))
    if not source.is_dir():
        raise SetupError(f"There is no input folder {source}. Mount it, or set {wiring.WORKER_INPUT}.")
    gateway = required(wiring.GATEWAY).rstrip("/")
    if not gateway.startswith(("unix:", "http://")):
        raise SetupError(f"{wiring.GATEWAY} is {gateway!r}. Use http://HOST:PORT.")
    passed_on = ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH")
    return Config(
        queue_url=required(wiring.QUEUE_URL),
        queue=required(wiring.QUEUE),
        memory_url=required(wiring.MEMORY_URL),
        gateway=gateway,
        secret=required(wiring.WORKER_SECRET),
        input=source.resolve(),
        hidden=[source / name for name in json.loads(environment.get(wiring.WORKER_HIDDEN) or "[]")],
        listen=environment.get(wiring.LISTEN),
        inherited={name: environment[name] for name in passed_on if name in environment}
        | {"HOME": "/nonexistent", "LANG": "C.UTF-8", "PYTHONUTF8": "1"},
    )
