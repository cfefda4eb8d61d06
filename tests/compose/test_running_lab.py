"""The commands, on a lab of containers that is up."""

import json
import os
from dataclasses import replace

import pytest

from support.lab import Lab

pytestmark = [pytest.mark.docker, pytest.mark.timeout(1800)]  # the first test may build the image


@pytest.fixture
def folders(containers, tmp_path):
    (tmp_path / "in: $put, é").mkdir()
    return replace(containers, input=tmp_path / "in: $put, é", output=tmp_path / "output")


def test_run_and_eval_give_what_the_local_runtime_gives(containers, tmp_path):
    def results(lab):
        run = lab.run("--model", "mock-model")
        assert run.returncode == 0, run.stderr
        assert lab.fumehood("eval").returncode == 0
        return {id: (r.status, r.kind, r.result, r.summary) for id, r in run.records.items()}

    assert results(containers) == results(Lab.make(tmp_path / "local"))
    written = [*containers.output.rglob("*"), *(containers.root / "report").rglob("*")]
    assert {(path.stat().st_uid, path.stat().st_gid) for path in written} == {(os.getuid(), os.getgid())}


def test_check_passes(containers):
    probes = json.loads(containers.succeed("check", "--json"))["probes"]
    assert [probe for probe in probes if probe["status"] != "ok"] == []
    assert {"agent's container is locked down", "kb has no route out"} < {probe["name"] for probe in probes}


def test_a_private_folder_is_read_by_a_model_on_the_hosts_loopback(folders):
    folders.add({"private.txt": "for its owner alone"})
    (folders.input / "private.txt").chmod(0o600)
    folders.input.chmod(0o700)
    folders.model.reset()
    assert folders.run().statuses == {"private.txt": "ok"}
    assert folders.model.requests
    assert (folders.input / "private.txt").stat().st_mode & 0o777 == 0o600


def test_the_next_run_works_after_the_mock_and_the_sandbox_are_recreated(folders):
    before = folders.project.containers()
    gateway = folders.docker("inspect", "--format={{.Id}} {{.State.StartedAt}}", before["gateway"])
    folders.docker("rm", "--force", before["mock"], before["sandbox"])
    folders.add({"new.txt": "never seen before"})
    assert folders.run("--model", "mock-model").statuses == {"new.txt": "ok"}
    assert folders.docker("inspect", "--format={{.Id}} {{.State.StartedAt}}", before["gateway"]) == gateway


def test_the_other_commands(containers):
    assert containers.succeed("ask", "Hello?").strip()
    assert "intern" in containers.succeed("keys")
    assert containers.succeed("kb", "-Atc", "select current_user") == "postgres\n"
    assert containers.succeed("shell", "-c", "ls /input/menu.txt") == "/input/menu.txt\n"
    assert containers.fumehood("shell", "-c", "exit 7").returncode == 7
    assert containers.succeed("ps").count("healthy") == 4
    assert "ready to accept connections" in containers.succeed("logs", "kb")


def test_the_image_holds_code_alone(containers):
    files = containers.succeed(
        "shell", "-c", "find /app -type f ! -name '*.py' ! -name '*.sql' ! -name py.typed"
    )
    assert [name for name in files.split() if name.endswith((".json", ".yaml", ".env"))] == []


def test_going_down_a_mode_stops_what_it_drops(containers):
    containers.succeed("up", MODE="gateway")
    assert containers.project.containers().keys() == {"gateway", "mock", "kb"}
    containers.succeed("down")
    assert containers.project.containers() == {}
