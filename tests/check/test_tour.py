"""The tour confirms its own lessons, so these only run it."""

import re
import subprocess

import pytest

from support.lab import FUMEHOOD, clean_environment


def tour(folder, *arguments, typed=""):
    # The user's model and memory are of no use to a tour, and must not be tried.
    environment = clean_environment(TMPDIR=folder, XDG_STATE_HOME=folder, AGENT_MODEL="paid", KB_URL="wrong")
    environment["SSL_CERT_DIR"] = "/etc/ssl/certs"  # the gateway is told this, so all must agree on it
    argv = [*FUMEHOOD, "tour", *arguments]
    return subprocess.run(argv, cwd=folder, env=environment, input=typed, capture_output=True, text=True)


@pytest.mark.slow
def test_every_lesson_holds_and_nothing_is_left(tmp_path):
    done = tour(tmp_path, "--auto")
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"Step (\d) of 5", done.stdout) == list("12345")
    assert "Press Enter" not in done.stdout
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_it_starts_at_any_step_and_pauses_between_steps(tmp_path):
    done = tour(tmp_path, "--from", "4", typed="\n")
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"Step \d|Press Enter", done.stdout) == ["Step 4", "Press Enter", "Step 5"]


def test_an_unknown_step_lists_the_steps(tmp_path):
    done = tour(tmp_path, "--from", "6")
    assert done.returncode == 2
    assert "1. A key runs out" in done.stderr
