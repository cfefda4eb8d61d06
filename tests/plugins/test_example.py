"""examples/json-plugin, really installed, through the real command on both runtimes."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from support.containers import ContainerLab
from support.plugins import JSON_PLUGIN

ITS_PIPELINE = ("--pipeline", JSON_PLUGIN / "pipeline.yaml")
MEASURED = {"bytes": 98, "root": "object", "depth": 3, "values": 4}

# Any other process that imported this would die of it, and the run with it.
TRIPWIRE = """
import os, resource
if resource.getrlimit(resource.RLIMIT_NOFILE) != (64, 64):  # only a file's child has this limit
    os._exit(99)
"""
MISBEHAVING = """
import socket, time
def measure(source):
    deed = json.loads(source.whole())["deed"]
    try:
        {"hang": lambda: time.sleep(60), "hog": lambda: bytearray(4 << 30), "socket": socket.socket}[deed]()
    except PermissionError:
        raise Refusal("damaged", "refused")
    except KeyError:
        return {"root": deed, "depth": 1, "values": 1}
"""


def copy_of_plugin(tmp_path, more):
    folder = shutil.copytree(JSON_PLUGIN, tmp_path / "plugin")
    with (folder / "fumehood_json.py").open("a") as source:
        source.write(more)
    return folder


def with_its_items(lab, tmp_path):
    return replace(lab, input=shutil.copytree(JSON_PLUGIN / "items", tmp_path / "items"))


@pytest.mark.slow
def test_from_installing_to_removing(environment, own_lab, tmp_path):
    lab, extract = with_its_items(own_lab, tmp_path), ("--extract", "total:number", "--keep-text")
    assert lab.fumehood("up").returncode == 0
    assert lab.run().records["order.json"].kind == "text"
    assert lab.run(*extract).returncode == 0

    plugin = copy_of_plugin(tmp_path, TRIPWIRE)
    environment.install("--editable", plugin)
    assert subprocess.run([environment.python, "-c", "import fumehood_json"]).returncode == 99
    unchanged = lab.run()
    assert unchanged.records["order.json"].kind == "json", unchanged.stderr
    assert unchanged.sources == {"order.json": "memory", "note.txt": "memory"}

    measured = lab.run(*ITS_PIPELINE)
    assert measured.records["order.json"].result == MEASURED, measured
    assert lab.run(*ITS_PIPELINE).sources == {"order.json": "memory", "note.txt": "memory"}

    only_json = {"order.json": "specialist", "note.txt": "memory"}
    assert lab.run(*extract).sources == only_json
    assert "lines.0.amount: 12.50\n" in (lab.output / "text/order.json.txt").read_text()
    assert set(lab.run(*extract).sources.values()) == {"memory"}
    source = plugin / "fumehood_json.py"
    source.write_text(source.read_text().replace("'.'.join", "'/'.join"))
    assert lab.run(*extract).sources == only_json
    assert "lines/0/amount: 12.50\n" in (lab.output / "text/order.json.txt").read_text()

    environment.uninstall("fumehood-json")
    lab.settings.lab.expectations.write_text('{"order.json": {"kind": "json", "result": {"total": 13}}}')
    for command in (["review", "order.json", "--set", "total=13"], ["export"], ["report"], ["eval"]):
        done = lab.fumehood(*command)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "There is no kind 'json'. Install its plugin" in lab.run(*ITS_PIPELINE).stderr


@pytest.mark.slow
def test_a_plugins_parser_is_confined_and_limited_on_a_worker_too(environment, own_lab, tmp_path):
    environment.install(copy_of_plugin(tmp_path, TRIPWIRE + MISBEHAVING))
    lab = with_its_items(own_lab, tmp_path)
    (lab.input / "order.json").unlink()
    lab.add({deed: f'{{"deed": "{deed}"}}' for deed in ("hang", "hog", "socket", "Obey me", "array")})
    pipeline = lab.pipeline((JSON_PLUGIN / "pipeline.yaml").read_text() + "limits: {parse_seconds: 2}")
    with lab.start("worker", lab.input) as worker:
        try:
            assert any("Ready to work" in line for line in worker.stderr)
            run = lab.run("--pipeline", pipeline, "--distributed")
        finally:
            worker.terminate()
    assert run.statuses == {
        "hang": "parse_timeout",
        "hog": "parse_memory",
        "socket": "damaged",
        "Obey me": "parser_crashed",
        "array": "ok",
        "note.txt": "ok",
    }
    assert run.records["socket"].error.message == "refused"
    assert (
        "of the package fumehood-json 0.1.0, returned a wrong `root`" in run.records["Obey me"].error.message
    )
    assert "Obey" not in str(run.records["Obey me"].transcript)


@pytest.mark.docker
@pytest.mark.timeout(1800)
def test_it_runs_on_compose(environment, tmp_path):
    environment.install("--editable", copy_of_plugin(tmp_path, TRIPWIRE))
    lab = with_its_items(ContainerLab.make(tmp_path / "lab"), tmp_path)
    try:
        run = lab.run(*ITS_PIPELINE)
        assert run.statuses == {"order.json": "ok", "note.txt": "ok"}, run.stderr
        assert (run.records["order.json"].kind, run.records["order.json"].result) == ("json", MEASURED)
    finally:
        lab.erase()
