"""A model's code meets each limit. They are set low, and each attempt ends by itself if its guard fails."""

import asyncio
import os
import subprocess
import sys
import uuid

import psutil
import pytest

from fumehood.assisting.workbench import handlers, jobs
from support.processes import eventually


@pytest.fixture
def sleeper():
    """A command that no other process on this machine is running, and a way to find those that are."""
    seconds = f"20.{uuid.uuid4().int}"

    def running():
        return [
            each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", seconds]
        ]

    return f"sleep {seconds}", running


@pytest.mark.parametrize(
    ("limits", "command", "named"),
    [
        ({"seconds": 0.2}, "trap '' TERM; sleep 9", "0.2 seconds"),
        ({"processes": 8}, "f() { (($1)) && { f $(($1-1)) & f $(($1-1)) & }; sleep 3; }; f 4", "8 processes"),
        (
            {"memory_mib": 40},
            "for n in 1 2 3; do (head -c 25M /dev/zero; sleep 3) | tail & done; wait",
            "40 MiB",
        ),
        ({"disk_mib": 2}, "for n in 1 2 3; do head -c 1M /dev/zero > $n; done; sleep 3", "2 MiB on disk"),
        ({"files": 20}, "touch {1..30}; sleep 3", "20 files"),
        ({"output_bytes": 100}, "seq 100000; sleep 3", "100 bytes of output"),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
async def test_a_limit_stops_the_call_and_is_named(tools, limit, limits, command, named):
    limit(**limits)
    assert f"[Stopped at the limit of {named}" in await tools.use("shell", command=command)
    assert tools.leftovers() == []


async def test_one_file_cannot_pass_its_limit(tools, limit):
    limit(file_mib=1)
    result = await tools.use("shell", command="head -c 2M /dev/zero > a; wc -c < a; nproc")
    assert result.splitlines()[-2:] == [str(1 << 20), "1"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limits", "code", "named"),
    [
        ({"processes": 8}, "for _ in range(12): threading.Timer(3, int).start()", "8 processes"),
        (
            {"disk_mib": 1},
            "f = open('a', 'wb'); os.remove('a'); f.write(b'x' * (64 << 20)); os.fsync(f)",
            "1 MiB",
        ),
        ({}, "os.mkdir('closed', 0o300)", "what can be measured"),
        ({}, "for _ in range(1100): os.mkdir('deep'); os.chdir('deep')", "what can be measured"),
    ],
    ids=["threads", "deleted file", "closed folder", "deep folders"],
)
async def test_nothing_hides_from_the_gauges_or_the_cleaning(tools, limit, limits, code, named):
    limit(**limits)
    result = await tools.use("python", code=f"import os, threading, time\n{code}\ntime.sleep(3)")
    assert f"[Stopped at the limit of {named}" in result
    assert tools.leftovers() == []


async def test_no_process_outlives_its_call(tools, sleeper):
    sleep, running = sleeper
    command = f"(setsid nohup {sleep} >/dev/null 2>&1 &); set -m; {sleep} & sleep 0.05; jobs -r | wc -l"
    assert await tools.use("shell", command=command) == "1"
    assert eventually(lambda: not running(), 3)


async def test_calls_queue_and_cancelled_ones_are_killed(tools, sleeper):
    sleep, running = sleeper
    command = f"setsid {sleep}; true"
    calls = [asyncio.create_task(tools.use("shell", command=command)) for _ in range(handlers.AT_ONCE + 2)]
    await asyncio.to_thread(eventually, lambda: len(running()) >= handlers.AT_ONCE, 15)
    assert len(tools.leftovers()) == handlers.AT_ONCE
    for call in reversed(calls):
        call.cancel()
    await asyncio.wait(calls)
    assert eventually(lambda: not running(), 3)
    assert tools.leftovers() == []


@pytest.mark.slow
async def test_a_killed_host_leaves_no_process_and_its_folder_is_swept(tools, sleeper, monkeypatch):
    sleep, running = sleeper
    code = f"""
import asyncio, sys
from fumehood.assisting.session import open_host
from fumehood.settings import load_settings
from support.workbench import Tools
with open_host(load_settings(sys.argv[1])) as host:
    asyncio.run(Tools(host).use("shell", command="setsid {sleep} & wait"))"""
    tests = os.path.dirname(os.path.dirname(__file__))
    with subprocess.Popen([sys.executable, "-c", code, tools.lab.root], env={"PYTHONPATH": tests}) as host:
        eventually(running, 15)
        host.kill()
    assert eventually(lambda: not running(), 3)
    assert len(tools.leftovers()) == 1
    monkeypatch.setattr(jobs, "ABANDONED_SECONDS", 0)
    await tools.use("system_facts")
    assert tools.leftovers() == []


@pytest.mark.parametrize("abi", [None, 1], ids=["this kernel", "before signals were scoped"])
async def test_code_reaches_nothing_beyond_its_folder(tools, monkeypatch, abi):
    if abi:
        older = (
            f"from fumehood_core.confinement import landlock; landlock.abi = lambda: {abi}; import runpy; "
        )
        as_main = older + "runpy.run_module('fumehood_workbench')"
        job = tools.host.services.job
        monkeypatch.setattr(
            tools.host.services,
            "job",
            lambda zone, argv, *rest, **named: job(zone, ["python", "-c", as_main, argv[-1]], *rest, **named),
        )
    tools.add({"lent": "1", "unlent": "2"})
    monkeypatch.setenv("SOME_API_KEY", "hush")
    terminal, ours = os.openpty()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as canary:
        attempts = {
            "lent": "cat lent",
            "itself": "kill -0 $$",
            "warden": "kill -0 $PPID",
            "undertaker": "python -c 'import os; os.kill(os.getpgrp(), 0)'",
            "canary": f"kill -0 {canary.pid}",
            "its command": f"cat /proc/{canary.pid}/cmdline",
            "input": f"cat {tools.lab.input}/unlent",
            "other calls": "ls ../..",
            "terminal": f"echo > {os.ttyname(ours)} || echo > /dev/tty",
            "link": "ln -s lent link",
            "secret": "env | grep hush",
        }
        command = "\n".join(f"({how}) &>/dev/null && echo {what}" for what, how in attempts.items())
        result = await tools.use("shell", command=f"{command}\ntrue", items=["lent"])
    os.close(terminal)
    os.close(ours)
    assert result.splitlines() == ["lent", "itself"]
