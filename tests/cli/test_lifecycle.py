"""Labs that are down: what a command starts, and that it leaves nothing behind."""

import signal
import urllib.request

import pytest

from fumehood.commands import init
from support.lab import Lab
from support.model import ScriptedModel, hang
from support.processes import alive, eventually, family_of


@pytest.mark.parametrize("blow", [signal.SIGKILL, pytest.param(signal.SIGINT, marks=pytest.mark.slow)])
def test_no_process_outlives_a_stopped_run(own_lab, blow):
    with own_lab.start_run() as run:
        eventually(lambda: own_lab.pids().keys() >= {"kb", "gateway", "sandbox", "mock"})
        family = family_of(run.pid)
        assert set(own_lab.pids().values()) < {process.pid for process in family}
        run.send_signal(blow)
        run.communicate()
    eventually(lambda: not alive(family), seconds=10 if blow == signal.SIGKILL else 0)


@pytest.mark.slow
def test_a_finished_run_leaves_nothing_and_the_next_starts_no_gateway(own_lab):
    with own_lab.start_run() as run:
        eventually(lambda: (own_lab.output / "items").exists())
        family = family_of(run.pid)
        run.communicate()
    assert (run.returncode, alive(family)) == (0, [])

    log = own_lab.root / ".fumehood/logs/gateway.log"
    log.unlink()
    moved = next(own_lab.input.glob("*.png"))
    moved.rename(own_lab.input / "moved")
    again = own_lab.run()
    assert (again.returncode, again.summary.usage.model_calls, log.exists()) == (0, 0, False)
    assert again.sources["moved"] == "memory"


@pytest.mark.slow
def test_up_reloads_on_a_change_survives_kills_and_goes_down(tmp_path):
    with ScriptedModel() as model:
        lab = Lab.make(tmp_path / "lab", model)
        lab.input = tmp_path / "input"
        lab.add({"a.txt": "word: one"})
        try:
            assert lab.fumehood("up").returncode == 0
            assert urllib.request.urlopen(f"{lab.gateway_url}/health/liveliness").status == 200
            assert f"{lab.gateway_url}" in lab.fumehood("ps").stdout
            before = lab.pids()
            assert lab.run("--extract", "word").returncode == 0
            assert lab.pids() == before

            model.on("", hang())
            with lab.start_run("--extract", "other") as busy:
                eventually(lambda: len(model.requests) == 2)
                flags = ("--output", tmp_path / "second", "--extract", "word")
                with lab.start("run", lab.input, *flags, EXTERNAL_MODEL="larger") as waiting:
                    assert "Waiting for another command" in waiting.stderr.readline()
                    assert lab.pids() == before
                    busy.send_signal(signal.SIGTERM)
                    busy.communicate()
                    model.reset()
                    assert "1 specialist" in waiting.communicate()[0]
            assert [request["model"] for request in model.requests] == ["larger"]

            for name in ("kb", "gateway", "sandbox"):
                family_of(lab.pids()[name])[0].kill()
            lab.add({"b.txt": "word: two"})
            assert lab.run("--extract", "word").sources == {"a.txt": "memory", "b.txt": "specialist"}
            family = family_of(lab.pids()["supervisor"])
        finally:
            lab.fumehood("down")
    assert alive(family) == []


def test_a_kernel_that_cannot_confine_is_refused(own_lab):
    refused = own_lab.fumehood_without("landlock_create_ruleset", "run")
    assert (refused.returncode, "RUNTIME=compose" in refused.stderr) == (2, True)
    assert not (own_lab.root / ".fumehood/postgres").exists()


def test_clean_asks_and_spares_what_is_the_users(own_lab):
    for folder in (".fumehood", "output", "report"):
        (own_lab.root / folder).mkdir(exist_ok=True)
    before = {path.name for path in own_lab.root.iterdir()}
    unanswered = own_lab.fumehood("clean")
    assert (unanswered.returncode, str(own_lab.output) in unanswered.stdout) == (2, True)
    assert own_lab.output.exists()
    assert own_lab.fumehood("clean", input="y\n").returncode == 0
    assert before - {path.name for path in own_lab.root.iterdir()} == {".fumehood", "output", "report"}


def test_init_overwrites_nothing(own_lab):
    (own_lab.root / "agent/pipeline.yaml").write_text("mine")
    (own_lab.root / "gateway/config.yaml").unlink()
    assert own_lab.fumehood("init", ".").returncode == 0
    assert (own_lab.root / "agent/pipeline.yaml").read_text() == "mine"
    assert (own_lab.root / "gateway/config.yaml").exists()


def test_init_leaves_a_checkouts_uploads_behind(tmp_path, monkeypatch):
    for name in ("input/items/sample.txt", "input/items/uploads/ann/private.txt"):
        (tmp_path / "checkout" / name).parent.mkdir(parents=True)
        (tmp_path / "checkout" / name).touch()
    monkeypatch.setattr("fumehood.lab.templates", lambda: tmp_path / "checkout")
    init.command.callback(tmp_path / "lab")
    assert [path.name for path in (tmp_path / "lab/input/items").iterdir()] == ["sample.txt"]
