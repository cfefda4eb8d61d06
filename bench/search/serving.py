"""A scratch lab with an embedding model behind its gateway, searched through `fumehood serve`."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import psutil

from bench import stand_in
from bench.lab import Lab
from bench.meter import Failed, Meter
from bench.search import embedder


@dataclass(frozen=True)
class Server:
    client: httpx2.Client
    process: psutil.Process

    def search(self, **query: object) -> list[dict[str, Any]]:
        response = self.client.post("/search", json=query)
        if response.is_error:
            raise Failed(f"A search failed: {response.text}")
        return list(response.json())


@contextmanager
def lab_with(python: Path | str, model: str) -> Iterator[Lab]:
    """`python` runs the embedding model."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fumehood-bench-")))
        meter = Meter(stack.enter_context(stand_in.running()), scratch / "last.log")
        argv = [python, embedder.__file__, model]
        port = _first_line(stack, subprocess.Popen(argv, stdout=subprocess.PIPE))
        lab = stack.enter_context(Lab(scratch / "lab", meter))
        lab.environment |= {
            "EMBEDDING_MODEL": "external-embed",
            "EXTERNAL_EMBED_BASE_URL": f"http://127.0.0.1:{port}/v1",
            "EXTERNAL_EMBED_MODEL": model,
            "EXTERNAL_EMBED_PRICE": "0.02",
            "API_REQUESTS_PER_MINUTE": "100000",
        }
        lab.set_up(True)
        yield lab


@contextmanager
def serving(lab: Lab) -> Iterator[Server]:
    with ExitStack() as stack:
        key = _first_line(stack, lab.start("users", "add", "bench"))
        process = lab.start("serve", "--port", 0)
        url = _first_line(stack, process)
        client = httpx2.Client(
            base_url=url, headers={"authorization": f"Bearer {key}"}, timeout=120, trust_env=False
        )
        yield Server(stack.enter_context(client), psutil.Process(process.pid))


def _first_line(stack: ExitStack, process: subprocess.Popen[bytes]) -> str:
    stack.enter_context(process)
    stack.callback(process.terminate)
    if not process.stdout or not (line := process.stdout.readline().decode().strip()):
        raise Failed(f"{process.args!r} did not start.")
    return line
