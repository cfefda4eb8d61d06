"""`run --watch`."""

import os
import signal
import time

import pytest

from fumehood.running import arrivals
from fumehood.running.arrivals import Arrivals
from fumehood_core.output import OutputFolder
from support.processes import eventually


def rows(lab):
    if not lab.output.exists():
        return {}
    with OutputFolder(lab.output) as output:
        return {r.id: r.error.code if r.error else r.result["total"] for r in output.records()}


def test_a_file_is_held_back_while_it_is_open_for_writing(tmp_path, monkeypatch):
    monkeypatch.setattr(arrivals, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(arrivals, "LOOK_MILLISECONDS", 50)
    (tmp_path / "whole.txt").write_text("whole")
    moments = Arrivals(tmp_path, not_input=[]).moments()
    with (tmp_path / "slow.txt").open("w"):
        assert next(moments).but == {"slow.txt"}
    assert next(moments).but == set()
    (tmp_path / os.fsdecode(b"not utf-8 \xff")).write_text("new")
    assert next(moments).but == set()
    (tmp_path / "whole.txt").unlink()
    assert next(moments).but == set()


@pytest.mark.slow
def test_each_file_is_paid_for_once_and_whole(lab):
    lab.add({"first.txt": "Total: 1.50"})
    watching = lab.start_run("--watch", "--extract", "total:number")
    try:
        eventually(lambda: rows(lab) == {"first.txt": 1.5})
        with (lab.input / "slow.txt").open("w", buffering=1) as slow:
            slow.write("Invoice\nTotal: 12")
            slow.flush()
            lab.add({"deep/second.txt": "Total: 2.50"})
            eventually(lambda: "deep/second.txt" in rows(lab))
            assert rows(lab)["slow.txt"] == "still_arriving"
            slow.write("34.50\n")
        for piece in "Total: 56.25":  # opened and closed each time, so only its quiet tells
            with (lab.input / "pieces.txt").open("a") as pieces:
                pieces.write(piece)
            time.sleep(0.4)
        (lab.input / "first.txt").unlink()
        eventually(lambda: rows(lab) == {"deep/second.txt": 2.5, "slow.txt": 1234.5, "pieces.txt": 56.25})
        assert len(lab.model.requests) == 4
    finally:
        watching.send_signal(signal.SIGINT)
        watching.communicate(timeout=60)
    assert watching.returncode == 130


@pytest.mark.slow
def test_one_budget_covers_the_whole_watch(lab):
    watching = lab.start_run("--watch", "--extract", "total:number", "--budget", 1)
    try:
        for name, total in (("a.txt", 1.5), ("b.txt", 2.5)):
            lab.add({name: f"Total: {total}"})
            eventually(lambda name=name: name in rows(lab))
    finally:
        watching.send_signal(signal.SIGINT)
        watching.communicate(timeout=60)
    second, first = lab.sql("select budget, charged from spend.runs order by id desc limit 2")
    assert second[0] == pytest.approx(first[0] - first[1], abs=1)
    assert first[0] == 10**9 > second[0]


@pytest.mark.parametrize("flags", [["--refresh"], ["--limit", "1"]])
def test_flags_that_would_pay_again_each_round_are_refused(lab, flags):
    run = lab.run("--watch", *flags)
    assert run.returncode == 2
    assert "--watch cannot go with" in run.stderr
