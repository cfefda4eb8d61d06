"""`run --distributed` and `worker`, on the local runtime."""

import json
import os
import shlex
import signal
import urllib.error
import urllib.request
from pathlib import Path

import psutil
import psycopg
import pytest

from fumehood.config.keys import load_keys
from fumehood.config.models import master_key
from fumehood_core import wiring
from fumehood_core.output import OutputFolder
from fumehood_core.spans import read_spans
from support.lab import free_port
from support.model import fail, hang, slow
from support.processes import eventually

EXTRACT = ("--distributed", "--extract", "total:number")


def invoices(count):
    return {f"{number}.txt": f"Invoice {number}\nTotal: {number + 100}.50\n" for number in range(count)}


def charged(lab):
    return lab.sql("select sum(charged) from spend.keys")[0][0]


def printed_settings(lab):
    return dict(line.split("=", 1) for line in shlex.split(lab.fumehood("worker", lab.input, "--env").stdout))


def finish(lab, process):
    _, errors = process.communicate(timeout=120)
    with OutputFolder(lab.output) as output:
        return errors, {record.id: record for record in output.records()}, output.summary()


def test_records_totals_and_the_ledger_are_those_of_an_ordinary_run(lab, start_worker):
    lab.add(invoices(4) | {"twin.txt": invoices(1)["0.txt"], "refused.txt": "Total: 13"})
    lab.model.on("Total: 13", fail(400))
    start_worker()
    before = charged(lab)
    run = lab.run(*EXTRACT)

    assert run.statuses == dict.fromkeys([*invoices(4), "twin.txt"], "ok") | {"refused.txt": "model_rejected"}
    assert run.records["3.txt"].result == {"total": 103.5}
    assert (run.sources["0.txt"], run.sources["twin.txt"]) == ("specialist", "memory")
    assert len(lab.model.requests) == 5
    paid = sum(record.usage.cost_usd for record in run.records.values())
    assert paid == pytest.approx(run.summary.usage.cost_usd) == float(charged(lab) - before) / 1e9 > 0
    with OutputFolder(lab.output) as output:
        (spans,) = read_spans(output, [run.records["3.txt"].trace_id]).values()
    assert {"item", "queue", "extract_text", "external"} < {span.name for span in spans}
    assert lab.sql("select count(*) from queue.runs") == [(0,)]


def test_the_gateway_calls_no_sandbox_that_a_worker_has_not_signed(lab):
    secret = wiring.worker_secret(master_key(lab.settings))
    ours = lab.model.url.removesuffix("/v1")
    elsewhere = wiring.sandbox_pass(secret, "http://127.0.0.1:1").split()[0]
    for forged in (wiring.sandbox_pass("guess", ours), f"{elsewhere} {ours}", ""):
        headers = {
            "authorization": f"Bearer {load_keys(lab.settings)['pipeline'].secret}",
            wiring.SANDBOX_PASS_HEADER: forged,
        }
        with pytest.raises(urllib.error.HTTPError) as refusal:
            urllib.request.urlopen(urllib.request.Request(f"{lab.gateway_url}/mcp/", b"{}", headers))
        assert json.load(refusal.value)["error"]["type"] == "invalid_pass"


@pytest.mark.slow
def test_a_keys_tools_hold_at_a_workers_sandbox(lab, start_worker):
    port = free_port()
    start_worker(FUMEHOOD_LISTEN=f"127.0.0.1:{port}")
    sandbox_pass = wiring.sandbox_pass(
        wiring.worker_secret(master_key(lab.settings)), f"http://127.0.0.1:{port}"
    )

    def call(key):
        arguments = {"name": "sandbox-extract_text", "arguments": {"files": [{"handle": "none"}]}}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": arguments}).encode()
        headers = {
            "authorization": f"Bearer {load_keys(lab.settings)[key].secret}",
            "content-type": "application/json",
            "accept": "application/json, text/event-stream",
            wiring.SANDBOX_PASS_HEADER: sandbox_pass,
        }
        try:
            return urllib.request.urlopen(
                urllib.request.Request(f"{lab.gateway_url}/mcp/", body, headers)
            ).read()
        except urllib.error.HTTPError as refusal:
            return refusal.read()

    assert b"unknown_handle" in call("pipeline")
    assert b"not allowed" in call("cli")


def children(pid):
    return [child.pid for child in psutil.Process(pid).children()]


@pytest.mark.slow
def test_each_login_has_only_its_own_part(lab):
    told = printed_settings(lab)
    assert master_key(lab.settings) not in str(told)

    def may(url, table):
        with psycopg.connect(told[url]) as connection:
            try:
                return bool(connection.execute(f"select from {table}"))
            except psycopg.errors.InsufficientPrivilege:
                return False

    tables = ["queue.live_runs", "queue_jobs.procrastinate_jobs", "memory.answers", "spend.keys"]
    assert [may(wiring.QUEUE_URL, table) for table in tables] == [True, True, False, False]
    assert [may(wiring.MEMORY_URL, table) for table in tables] == [False, False, True, False]


@pytest.mark.slow
def test_a_worker_with_only_the_printed_settings_gives_an_ordinary_runs_results(lab, start_worker, tmp_path):
    samples = lab.root / "input" / "items"
    lab.add({path.name: path.read_bytes() for path in samples.iterdir()})
    start_worker(count=2, FUMEHOOD_LAB=tmp_path / "nowhere", **printed_settings(lab))

    def results(run):
        assert run.returncode == 0, run.stderr
        return {id: (r.status, r.source, r.result, r.summary, r.parent) for id, r in run.records.items()}

    assert results(lab.run("--distributed", "--keep-text")) == results(lab.run("--refresh"))
    assert not (tmp_path / "nowhere").exists()


@pytest.mark.slow
def test_a_run_waits_for_a_worker_and_outlives_a_killed_agent(lab, start_worker):
    lab.add(invoices(8))
    lab.model.on("Invoice 7", hang(), slow(0))
    run = lab.start_run(*EXTRACT)
    assert "Waiting for a worker" in run.stderr.readline()
    assert "runs: 1, batches waiting: 1, in hand: 0" in lab.fumehood("ps").stdout
    (foreman,) = children(start_worker().pid)
    eventually(lambda: lab.sql("select count(*) from memory.answers") == [(7,)])
    (agent,) = [pid for pid in children(foreman) if b"_agent" in Path(f"/proc/{pid}/cmdline").read_bytes()]
    assert b"QUEUE" not in Path(f"/proc/{agent}/environ").read_bytes()
    os.kill(agent, signal.SIGKILL)

    errors, records, summary = finish(lab, run)
    assert run.returncode == 0, errors
    assert {(record.status, record.source) for record in records.values()} == {("ok", "specialist")}
    assert (len(lab.model.requests), summary.usage.model_calls) == (9, 8)


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_workers_stop_paying_when_the_run_ends(lab, start_worker, ending):
    lab.add(invoices(40))
    lab.model.on("", slow(1))
    (foreman,) = children(start_worker().pid)
    run = lab.start_run(*EXTRACT, "--concurrency", 1)
    eventually(lambda: lab.sql("select 1 from memory.answers"))
    run.send_signal(ending)
    run.communicate()
    eventually(lambda: len(children(foreman)) == 1)
    assert len(lab.model.requests) < 20

    lab.model.reset()
    again = lab.run(*EXTRACT)
    assert set(again.statuses.values()) == {"ok"}
    assert "memory" in again.sources.values()


@pytest.mark.slow
def test_what_would_stop_an_ordinary_run_stops_this_one(lab, start_worker):
    lab.add(invoices(2))
    lab.model.on("", fail(401))
    start_worker()
    run = lab.run(*EXTRACT)
    assert run.returncode == 2
    assert "cannot be used" in run.stderr


@pytest.mark.slow
def test_a_worker_that_loses_the_gateway_drops_its_batch_and_rejoins(lab, start_worker):
    lab.add(invoices(2))
    lab.model.on("Invoice 1", hang(), slow(0))
    worker, gateway = start_worker(), lab.pids()["gateway"]
    run = lab.start_run(*EXTRACT)
    eventually(lambda: len(lab.model.requests) == 2 and lab.sql("select 1 from memory.answers"))
    os.kill(gateway, signal.SIGSTOP)
    try:
        assert any("Lost touch" in line for line in worker.stderr)
    finally:
        os.kill(gateway, signal.SIGCONT)
    errors, records, _ = finish(lab, run)
    assert [record.status for record in records.values()] == ["ok", "ok"], errors
    assert len(lab.model.requests) == 3


@pytest.mark.slow
def test_a_worker_with_other_parsers_answers_nothing(lab, start_worker, tmp_path):
    lab.add(invoices(1))
    (tmp_path / "site" / "lxml-0.1.dist-info").mkdir(parents=True)
    start_worker(PYTHONPATH=tmp_path / "site", **printed_settings(lab))
    run = lab.run(*EXTRACT)
    assert (run.returncode, lab.model.requests) == (2, [])
    assert "other parsers" in run.stderr


@pytest.mark.slow
def test_a_worker_whose_sandbox_cannot_start_ends(lab, tmp_path):
    (tmp_path / "mcp.py").write_text("raise ImportError('a broken installation')")
    worker = lab.fumehood("worker", PYTHONPATH=tmp_path, **printed_settings(lab))
    assert worker.returncode == 2
    assert "a broken installation" in worker.stderr
    assert "keeps failing" in worker.stderr
