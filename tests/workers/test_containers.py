"""Three workers in containers: their rate, the loss of two of them, and one budget for all."""

import asyncio
import os
import re
import subprocess
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest

from fumehood_core.output import OutputFolder
from support.containers import ContainerLab
from support.model import ScriptedModel, usual
from support.processes import eventually

pytestmark = [pytest.mark.docker, pytest.mark.timeout(1800)]  # the first test may build the image

CONCURRENCY = 4
MODEL_SECONDS = 2
PIPELINE = {
    "specialists": {
        "invoices": {
            "type": "reader",
            "kinds": ["text"],
            "prompt": "Read this invoice.",
            "max_tokens": 50,
            "fields": {"total": {"type": "number"}},
        }
    }
}


class Fleet:
    def __init__(self, lab):
        self.lab, self.calls, self.numbers = lab, [], iter(range(1000, 9999))
        lab.model.on("", self._answer_slowly)
        self.settings = lab.root / "workers.env"
        self.settings.write_text(lab.succeed("worker", lab.input, "--env"))

    async def _answer_slowly(self, model, request):
        """Holds the first calls until every worker has started, however busy this machine is."""
        self.held += 1
        while self.held < self.together * CONCURRENCY:
            await asyncio.sleep(0.02)
        began = time.monotonic()
        await asyncio.sleep(MODEL_SECONDS)
        self.calls.append((began, time.monotonic()))
        return await usual()(model, request)

    def scale(self, count):
        command = [
            "compose",
            "--env-file",
            self.settings,
            "up",
            "--detach",
            "--scale",
            f"worker={count}",
            "worker",
        ]
        engine = {name: value for name, value in os.environ.items() if re.match("DOCKER_|PATH|HOME", name)}
        subprocess.run(["docker", *command], cwd=self.lab.root, env=engine, check=True, capture_output=True)
        self.await_workers(count)
        return self.lab.project.listed("ps", shape="{{.Names}}", label="com.docker.compose.service=worker")

    def await_workers(self, count):
        eventually(lambda: f"workers: {count}," in self.lab.succeed("ps"))

    @contextmanager
    def running(self, files, *flags, together=3):
        """Leaves only new files in the input, and afterwards their records and the totals."""
        lab, self.calls, self.held, self.together = self.lab, [], 0, together
        for old in lab.input.iterdir():
            old.unlink()
        lab.add(
            {
                f"{n}.txt": f"Invoice\nTotal: {n}.00\n"
                for _, n in zip(range(files), self.numbers, strict=False)
            }
        )
        options = [
            "--distributed",
            "--concurrency",
            CONCURRENCY,
            "--pipeline",
            lab.pipeline(PIPELINE),
            *flags,
        ]
        with lab.start_run(*options) as process:
            try:
                yield
                self.errors = process.communicate(timeout=300)[1]
            finally:
                process.kill()
        with OutputFolder(lab.output) as output:
            self.records, self.summary = list(output.records()), output.summary()
        assert self.summary.complete and len(self.records) == files, self.errors

    def most_at_once(self):
        return max(sum(began <= moment < ended for began, ended in self.calls) for moment, _ in self.calls)

    def rate(self):
        """From when every worker has started until the last reply."""
        return len(self.calls) / (max(end for _, end in self.calls) - min(began for began, _ in self.calls))


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    with ScriptedModel() as model:
        lab = ContainerLab.make(tmp_path_factory.mktemp("fleet"), model)
        lab = replace(lab, input=lab.root / "invoices")
        lab.input.mkdir(mode=0o755)
        try:
            lab.succeed("up")
            yield Fleet(lab)
        finally:
            lab.erase()
            assert lab.project.listed("ps", "--all", shape="{{.Names}}") == []


def test_three_workers_each_keep_to_the_concurrency(fleet):
    rates = {}
    for count in (1, 3):
        fleet.scale(count)
        with fleet.running(24 * count, together=count):
            pass
        assert {record.status for record in fleet.records} == {"ok"}
        assert fleet.most_at_once() == count * CONCURRENCY
        rates[count] = fleet.rate()
    print(f"Items a second, by workers: {rates}. That is {rates[3] / rates[1]:.2f} times.")


def test_one_budget_holds_across_all(fleet):
    fleet.scale(3)
    budget = 0.003
    with fleet.running(60, "--budget", budget, together=0):
        pass
    codes = {record.error.code if record.error else "ok" for record in fleet.records}
    assert codes == {"ok", "run_budget_exceeded"}
    charged = fleet.lab.succeed(
        "kb", "-Atc", f"select charged from spend.runs where id = '{fleet.summary.run_id}'"
    )
    paid = sum(record.usage.cost_usd for record in fleet.records)
    assert int(charged) / 1e9 == pytest.approx(paid) == fleet.summary.usage.cost_usd
    assert 0 < paid <= budget


def test_nothing_is_lost_when_one_is_killed_and_one_is_cut_off(fleet):
    lab = fleet.lab
    killed, cut_off, _ = fleet.scale(3)
    networks = [f"{lab.project.name}_{name}" for name in ("agent-gateway", "agent-kb")]
    with fleet.running(48):
        eventually(lambda: fleet.calls)
        lab.docker("kill", killed)
        for network in networks:
            lab.docker("network", "disconnect", network, cut_off)
    assert "A worker was lost" in fleet.errors
    for record in fleet.records:
        assert (record.status, record.source) == ("ok", "specialist")
        assert record.result == {"total": int(record.id.removesuffix(".txt"))}
    assert fleet.summary.usage.model_calls == 48
    assert len(fleet.calls) <= 48 + 4 * CONCURRENCY  # only calls that were in flight, or not yet remembered

    fleet.await_workers(1)
    for network in networks:
        lab.docker("network", "connect", network, cut_off)
    fleet.await_workers(2)
