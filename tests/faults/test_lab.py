"""Ctrl-C, a database that stands still, and runs that meet."""

import os
import random
import signal
import time
from dataclasses import replace

import pytest

from support.bills import FLAGS, asked_about, audit, audit_finished, bills
from support.model import slow, usual
from support.processes import alive, eventually, family_of

pytestmark = pytest.mark.slow


def test_ctrl_c_in_a_busy_run_keeps_every_answer_that_had_come(lab):
    lab.add(bills(range(600)))
    lab.model.on("", slow(0.05))
    with lab.start_run(*FLAGS, "--concurrency", 4) as run:
        eventually(lambda: len(lab.model.requests) > 40)
        family = family_of(run.pid)
        run.send_signal(signal.SIGINT)
        summary, complaints = run.communicate(timeout=20)
    assert (run.returncode, alive(family), "Traceback" in complaints) == (130, [], False)
    assert "stopped before the end" in summary
    assert 30 < len(audit(lab.output)) < 600

    assert lab.run(*FLAGS).returncode == 0
    audit_finished(lab.output, range(600))
    assert len(lab.model.requests) <= 600 + 2 * 4  # at the model, or on the way to the memory


def test_nothing_is_spent_while_postgres_stands_still_and_the_run_then_goes_on(lab):
    lab.add(bills(range(100)))
    lab.model.on("", slow(0.05))
    postgres = family_of(lab.pids()["kb"])[0]
    with lab.start_run(*FLAGS, "--concurrency", 4) as run:
        eventually(lambda: len(lab.model.requests) > 10)
        postgres.suspend()
        frozen = family_of(postgres.pid)
        try:
            for process in alive(frozen):
                os.kill(process.pid, signal.SIGSTOP)
            before = len(lab.model.requests)
            time.sleep(12)  # past the ledger's patience, twice
            assert len(lab.model.requests) <= before + 4 < 100  # those that were granted already
        finally:
            for process in alive(frozen):
                process.resume()
        complaints = run.communicate()[1]
    assert run.returncode == 0, complaints
    audit_finished(lab.output, range(100))
    assert sorted(asked_about(lab.model.requests)) == list(range(100))


def test_a_spend_database_that_stays_away_stops_the_run_with_nothing_spent(lab):
    lab.add(bills(range(20)))
    lab.model.on("", slow(1))
    with lab.start_run(*FLAGS, "--concurrency", 1) as run:
        eventually(lambda: len(lab.model.requests) > 2)
        try:
            lab.sql("alter role fumehood_gateway nologin")
            lab.sql("select pg_terminate_backend(pid) from pg_stat_activity where usename ~ '_gateway$'")
            before = len(lab.model.requests)
            complaints = run.communicate(timeout=120)[1]
        finally:
            lab.sql("alter role fumehood_gateway login")
    assert (run.returncode, complaints.count("spend database is down")) == (2, 1), complaints
    assert len(lab.model.requests) <= before + 1

    lab.model.on("", usual())
    assert lab.run(*FLAGS).returncode == 0
    assert sorted(asked_about(lab.model.requests)) == list(range(20))


def test_three_first_runs_at_once_two_of_them_on_one_output(cold_lab, tmp_path):
    cold_lab.add(bills(range(60)))
    other = replace(cold_lab, input=tmp_path / "other", output=tmp_path / "other-output")
    other.add(bills(range(50, 100)))

    runs = [lab.start_run(*FLAGS) for lab in (cold_lab, cold_lab, other)]
    ends = [(run.communicate()[1], run.returncode) for run in runs]

    assert [status for _, status in ends] == [0, 0, 0], ends
    audit_finished(cold_lab.output, range(60))
    audit_finished(other.output, range(50, 100))
    asked = asked_about(cold_lab.model.requests)
    assert all(asked.count(number) == 1 for number in range(100) if number not in range(50, 60))
    assert cold_lab.pids() == {}


def test_a_first_start_that_is_cut_short_leaves_a_lab_that_works(cold_lab):
    cold_lab.add(bills(range(5)))
    dice = random.Random(0)
    for number in (signal.SIGKILL, signal.SIGINT) * 3:
        with cold_lab.start_run(*FLAGS) as run:
            eventually(lambda: len(family_of(run.pid)) > 1)
            time.sleep(dice.uniform(0, 2))
            family = family_of(run.pid)
            run.send_signal(number)
            complaints = run.communicate(timeout=30)[1]
        assert "Traceback" not in complaints, complaints
        eventually(lambda: not alive(family), 20)  # noqa: B023

    again = cold_lab.run(*FLAGS)

    assert again.returncode == 0, again.stderr
    audit_finished(cold_lab.output, range(5))
