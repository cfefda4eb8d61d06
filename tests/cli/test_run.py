"""`fumehood run` and its neighbours, on the shared lab."""

import json
import os
import pty
import signal
import subprocess
from contextlib import suppress
from dataclasses import replace

import pytest

import fumehood
from support.lab import FUMEHOOD, clean_environment
from support.model import answer, hang
from support.processes import eventually


def test_nothing_is_paid_for_twice(lab):
    lab.add({f"copy{number}.txt": "the same words" for number in range(40)})
    first = lab.run()
    assert (first.returncode, first.summary.usage.model_calls, len(lab.model.requests)) == (0, 2, 2)
    assert "40: 40 ok" in first.stdout and "2 calls" in first.stdout and str(lab.output) in first.stdout
    assert "ok      copy" in first.stderr and "fake" not in first.stderr

    (lab.input / "copy0.txt").rename(lab.input / "moved.txt")
    second = lab.run()
    assert (set(second.sources.values()), len(lab.model.requests)) == ({"memory"}, 2)
    assert "moved.txt" in second.records and "copy0.txt" not in second.records

    assert "Forgot 1 answer." in lab.fumehood("forget", "--item", "moved.txt", "--output", lab.output).stdout
    assert lab.sql("select count(*) from memory.answers") == [(0,)]


def test_a_dry_run_and_a_limit(lab):
    lab.add({"a.txt": "one", "b.txt": "three", "c.txt": "eleven"})
    dry = lab.run("--dry-run")
    assert (dry.returncode, lab.model.requests, lab.output.exists()) == (0, [], False)
    assert "3 new, 0 remembered" in dry.stdout and "the key 'pipeline' has $" in dry.stdout
    assert "Remaining  2 new" in lab.run("--limit", 1, "--extract", "word").stdout

    refused = lab.fumehood("seed", input="n\n")
    assert (refused.returncode, "1 remembered answer " in refused.stdout) == (2, True)
    assert lab.fumehood("seed", input="y\n").returncode == 0
    assert lab.sql("select count(*) from memory.answers") == [(0,)]


def test_the_intern_runs_out_of_money_and_every_item_has_a_record(lab):
    samples = replace(lab, input=lab.root / "input/items")
    run = samples.run("--key", "intern", "--model", "mock-model")
    [(budget, spent)] = lab.sql("select budget, spent from spend.balances where name = 'intern'")
    assert (run.returncode, set(run.statuses.values()) - {"ok"}) == (1, {"budget_exceeded"})
    assert {path.name for path in samples.input.iterdir()} <= run.records.keys()
    assert 0 < spent <= budget
    assert "a fake model" in run.stderr and "fumehood connect" in run.stderr


def test_ctrl_c_keeps_finished_work_and_a_second_run_takes_its_turn(lab):
    lab.add({"quick.txt": "word: quick", "stuck.txt": "word: stuck"})
    lab.model.on("word: stuck", hang(), answer({"word": "stuck"}))
    with lab.start_run("--extract", "word") as first:
        eventually(lambda: (lab.output / "items/quick.txt.json").exists() and len(lab.model.requests) == 2)
        with lab.start_run("--extract", "word") as second:
            assert "Waiting for another run" in second.stderr.readline()
            first.send_signal(signal.SIGINT)
            assert "stopped before the end" in first.communicate()[0]
            assert "1 specialist, 1 memory" in second.communicate()[0]
    assert (first.returncode, second.returncode, len(lab.model.requests)) == (130, 0, 3)


def test_a_name_cannot_act_on_the_terminal(lab):
    (lab.input / "\x1b]0;owned\x07[red]link").symlink_to("/nowhere")
    lab.add({"a.txt": "word: one"})
    ours, theirs = pty.openpty()
    argv = [*FUMEHOOD, "run", lab.input, "--output", lab.output, "--extract", "word"]
    shown = b""
    with subprocess.Popen(
        argv, cwd=lab.root, env=clean_environment(TERM="xterm"), stdout=theirs, stderr=theirs
    ):
        os.close(theirs)
        with suppress(OSError):
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    assert rb"\x1b]0;owned\x07[red]link" in shown and b"\x1b]0;" not in shown
    assert b"2/2" in shown


def test_the_python_api_returns_typed_records(lab, monkeypatch):
    monkeypatch.setattr(os, "environ", clean_environment())
    lab.add({"bill.txt": "Total: 12.50"})
    lab.model.on("Total", answer({"total": 12.5}))
    [record] = fumehood.run(lab.input, extract="total:number", output=lab.output, lab=lab.root)
    assert isinstance(record, fumehood.Record)
    assert (record.result, record.evidence["total"].quote) == ({"total": 12.5}, "12.50")
    with pytest.raises(fumehood.SetupError, match=r"bil\.txt"):
        fumehood.run(lab.input, items=["bil.txt"], output=lab.output, lab=lab.root)


def test_the_modes_below_kb(lab):
    refused = lab.run(MODE="gateway")
    assert (refused.returncode, "no sandbox" in refused.stderr) == (2, True)
    lab.add({"a.txt": "word: one"})
    assert lab.run("--extract", "word", MODE="agent").sources == {"a.txt": "specialist"}
    assert lab.sql("select count(*) from memory.answers") == [(0,)]


def test_the_shell_has_the_agents_variables_and_none_of_the_labs_secrets(lab):
    script = (
        "python -c 'import os, json; print(json.dumps(dict(os.environ)))'; cat .env; touch $OUTPUT/made new"
    )
    shell = lab.fumehood("shell", "--input", lab.root, "--output", lab.output, "-c", script, CANARY="sings")
    variables = json.loads(shell.stdout)
    assert "FUMEHOOD_MEMORY_URL" in variables and "CANARY" not in variables
    for name in ("GATEWAY_MASTER_KEY", "SANDBOX_TOKEN", "KB_ADMIN_PASSWORD", "KB_GATEWAY_PASSWORD"):
        assert lab.settings.get(name) not in shell.stdout
    assert ".env: Permission denied" in shell.stderr
    assert (lab.output / "made").exists() and not (lab.root / "new").exists()
