"""What the first release saved, from made-up bills, must open whole in this and every later one."""

import gzip
import json
import shutil
import subprocess
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from fumehood_core.output import OutputFolder
from fumehood_core.parsed import Extracted
from fumehood_core.spans import read_spans
from fumehood_kb.memory import Memory, PartKey
from fumehood_kb.setup import login_url, prepare
from support.lab import FUMEHOOD, clean_environment
from support.postgres import PASSWORDS, server_url

FIXTURE = Path(__file__).parents[1] / "fixtures/format1"
OUTPUT = FIXTURE / "output"


def assert_whole(opened, saved):
    """A later version may add fields, and may lose or change none."""
    if hasattr(opened, "model_dump"):
        opened = opened.model_dump(mode="json")
    if isinstance(saved, dict | list):
        assert isinstance(saved, dict) or len(opened) == len(saved)
        for key, value in saved.items() if isinstance(saved, dict) else enumerate(saved):
            assert_whole(opened[key], value)
    else:
        assert opened == saved


def test_the_output():
    with OutputFolder(OUTPUT) as output:
        [run_id] = output.run_ids()
        past = gzip.decompress((OUTPUT / "runs" / run_id / "results.jsonl.gz").read_bytes())
        for which, lines in ((None, (OUTPUT / "results.jsonl").read_bytes()), (run_id, past)):
            for record, line in zip(output.records(which), lines.splitlines(), strict=True):
                assert_whole(record, json.loads(line))
        summary = json.loads((OUTPUT / "run.json").read_bytes())
        items = summary.pop("items")
        assert len(items) == 8
        assert_whole(output.summary(), summary)
        for item in items:
            assert_whole(output.record(item["id"]), json.loads(output.read(f"items/{item['id']}.json")))
        spans = [json.loads(line) for line in output.read(f"runs/{run_id}/trace.jsonl").splitlines()]
        assert sum(map(len, read_spans(output, {span["trace_id"] for span in spans}).values())) == len(spans)


async def test_the_memory():
    with psycopg.connect(server_url(), autocommit=True) as server:
        for made in ("database format1", "role format1_agent", "role format1_gateway"):
            server.execute(f"create {made}")
    url = make_conninfo(server_url(), dbname="format1")
    with psycopg.connect(url) as admin:
        admin.execute((FIXTURE / "memory.sql").read_bytes())
        answers = admin.execute("select sha256, recipe, answer from memory.answers").fetchall()
        parts = admin.execute("select sha256, recipe, name, value from memory.parts").fetchall()
        [(corrected, correction)] = admin.execute("select sha256, correction from corrections.corrections")

    memory = Memory(login_url(url, prepare(url, PASSWORDS)["agent"], PASSWORDS["agent"]), "later")

    assert (len(answers), len(parts)) == (6, 8)
    for sha256, recipe, answer in answers:
        assert_whole((await memory.recall([sha256], [recipe]))[sha256].answers[recipe], answer)
    for *key, value in parts:
        assert await memory.recall_part(PartKey(*key)) == value
        if key[-1] == "text" and value.startswith(b"{"):
            assert_whole(Extracted.model_validate_json(value), json.loads(value))
    assert_whole((await memory.recall([corrected], []))[corrected].correction, correction)
    await memory.close()
    with psycopg.connect(url) as admin:
        assert admin.execute("select sum(charged) from spend.keys").fetchone() == (618_000,)


@pytest.mark.slow
@pytest.mark.parametrize("command", [["report"], ["export"], ["trace", "bill.txt"]], ids=" ".join)
def test_the_commands_that_read_an_output(tmp_path, command):
    shutil.copytree(OUTPUT, tmp_path / "output")
    environment = clean_environment(XDG_STATE_HOME=tmp_path / "state")
    done = subprocess.run(
        [*FUMEHOOD, *command], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
