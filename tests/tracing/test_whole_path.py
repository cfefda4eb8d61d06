"""From a run, through the agent's box and the real gateway, to a receiver."""

import base64
import gzip
import json
import os
import subprocess
import threading
import time
from contextlib import suppress
from urllib.request import Request, urlopen

import pytest

from support.gateway import StandIn
from support.lab import clean_environment, free_port
from support.otlp import spans_in

pytestmark = pytest.mark.slow

KEYS = {"LANGFUSE_PUBLIC_KEY": "pk-real", "LANGFUSE_SECRET_KEY": "sk-real"}

# Its gRPC port would open on every interface, and no setting turns that off.
PHOENIX_ON_LOOPBACK = """
import asyncio
from phoenix.server.grpc_server import GrpcServer
from phoenix.server.main import main
GrpcServer.__aenter__ = lambda self: asyncio.sleep(0)
main()
"""


@pytest.fixture
def langfuse(own_lab):
    with StandIn() as server:
        own_lab.settings.save({"LANGFUSE_BASE_URL": server.url, **KEYS})
        yield server


def received(langfuse):
    return spans_in(*(request.body for request in langfuse.seen))


def test_a_run_is_a_session_and_a_remembered_run_starts_no_gateway(own_lab, langfuse):
    own_lab.add({"secret.txt": "Total: 12.50\nSecret recipe: quince\n"})
    run = own_lab.run("--extract", "total:number", "--item", "secret.txt", "--item", "notes.txt")

    spans, summary = received(langfuse), run.summary
    saved = (own_lab.output / "runs" / summary.run_id / "trace.jsonl").read_text().splitlines()
    assert {span.span_id for span in spans} == {json.loads(line)["span_id"] for line in saved}
    assert (summary.spans_delivered, summary.spans_undelivered) == (len(saved), 0)
    assert {span.trace_id for span in spans} == {
        summary.trace_id,
        *(r.trace_id for r in run.records.values()),
    }
    assert {span.attributes["session.id"] for span in spans} == {summary.run_id}
    costs = [json.loads(s.attributes.get("langfuse.observation.cost_details", "{}")) for s in spans]
    assert sum(cost.get("total", 0) for cost in costs) == pytest.approx(summary.usage.cost_usd) != 0
    assert f"{langfuse.url}/trace/{summary.trace_id}" in run.stdout
    for request in langfuse.seen:
        assert request.headers["authorization"] == f"Basic {base64.b64encode(b'pk-real:sk-real').decode()}"
        assert b"quince" not in gzip.decompress(request.body)

    langfuse.seen.clear()
    log = own_lab.settings.lab.state / "logs" / "gateway.log"
    logged = log.read_bytes()
    again = own_lab.run("--extract", "total:number", "--item", "secret.txt")
    assert set(again.sources.values()) == {"memory"}
    assert (langfuse.seen, again.summary.spans_undelivered, log.read_bytes()) == ([], 0, logged)
    assert "/trace/" not in again.stdout


def test_a_run_outlives_a_langfuse_that_hangs(own_lab, langfuse):
    released = threading.Event()
    langfuse.replies += [lambda handler: released.wait()] * 100
    run = own_lab.run("--item", "notes.txt")
    released.set()
    saved = (own_lab.output / "runs" / run.summary.run_id / "trace.jsonl").read_text().splitlines()
    assert (run.returncode, run.summary.spans_undelivered) == (0, len(saved))
    assert f"{len(saved)} spans not delivered" in run.stdout
    assert "trace is saved with the output" in run.stderr


@pytest.fixture
def phoenix(tmp_path):
    """Arize Phoenix, a real OTLP receiver."""
    if not (python := os.environ.get("PHOENIX_PYTHON")):
        pytest.skip("Set PHOENIX_PYTHON to the interpreter of a venv that has arize-phoenix.")
    port = free_port()
    environment = clean_environment(
        PHOENIX_HOST="127.0.0.1",
        PHOENIX_PORT=port,
        PHOENIX_WORKING_DIR=tmp_path / "phoenix",
        PHOENIX_TELEMETRY_ENABLED="false",
        PHOENIX_ALLOW_EXTERNAL_RESOURCES="false",
    )
    with subprocess.Popen([python, "-c", PHOENIX_ON_LOOPBACK, "serve"], env=environment) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            eventually(lambda: server.poll() is not None or urlopen(f"{url}/healthz"))
            assert server.poll() is None, "Phoenix did not start."
            yield url
        finally:
            server.kill()


def eventually(check):
    for _ in range(480):
        with suppress(OSError):
            if found := check():
                return found
        time.sleep(0.5)
    raise TimeoutError


def test_a_real_otlp_receiver_stores_every_span(phoenix, own_lab, langfuse):
    run = own_lab.run("--item", "notes.txt")
    assert run.summary.spans_undelivered == 0 < run.summary.spans_delivered
    for request in langfuse.seen:  # Phoenix has another route, so it gets the gateway's requests from us
        headers = {name: request.headers[name] for name in ("content-type", "content-encoding")}
        urlopen(Request(f"{phoenix}/v1/traces", request.body, headers)).close()

    def all_stored():
        stored = json.load(urlopen(f"{phoenix}/v1/projects/default/spans"))["data"]
        return stored if len(stored) == run.summary.spans_delivered else None

    trace_id = run.records["notes.txt"].trace_id
    item = [span for span in eventually(all_stored) if span["context"]["trace_id"] == trace_id]
    assert {span["name"] for span in item} == {"item", "text", "mock-model", "process_text", "remember"}
    assert [span["name"] for span in item if not span["parent_id"]] == ["item"]
