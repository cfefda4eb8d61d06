"""`kill -9` at random moments. The seed fixes the victims and the waits; the machine adds its own chance.

KILL_ROUNDS and KILLS_PER_ROUND make it longer. docs/reliability.md has the result of 100 kills.
"""

import os
import random
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from fumehood.runtimes.local.control import join
from support.bills import FLAGS, asked_about, audit, audit_finished, bills
from support.model import slow
from support.processes import alive, eventually, family_of

ROUNDS = int(os.environ.get("KILL_ROUNDS", 1))
KILLS = int(os.environ.get("KILLS_PER_ROUND", 6))
VICTIMS = ("agent", "command", "gateway", "sandbox", "kb")
CONCURRENCY = 8
HANG_SECONDS = 240


class Ordeal:
    def __init__(self, lab, seed):
        self.lab, self.dice = lab, random.Random(seed)
        self.kills, self.exits = Counter(), Counter()
        self.count = 0
        self.run = None
        self.processes = set()
        self.finished_at = {}
        """By bill: how many requests the model had seen when its record was found."""
        # Held, or each death of the command would also cost a start of the gateway.
        self.control = join(lab.settings.lab)
        lab.model.on("", slow(0.1))

    def kill_one(self, name):
        """Waits for some calls or, to hit a start or a recovery, only for the clock."""
        busy = self.dice.random() < 0.7
        calls = len(self.lab.model.requests) + (self.dice.randint(1, 60) if busy else 0)
        moment = time.monotonic() + self.dice.uniform(0, 0.2 if busy else 3)
        pick = self.dice.random()

        def struck():
            self.keep_running()
            is_due = len(self.lab.model.requests) >= calls and time.monotonic() > moment
            return is_due and self.strike(name, pick)

        eventually(struck, HANG_SECONDS)
        self.kills[name] += 1
        if name in ("agent", "command", "supervisor"):
            self.await_end()

    def strike(self, name, pick):
        with suppress(psutil.NoSuchProcess):
            command = family_of(self.run.pid)
            self.processes.update(command, family_of(self.control.status.pid))
            pids = self.control.ask("status").pids | {"supervisor": self.control.status.pid}
            if name == "agent":
                targets = [each for each in command if "fumehood_agent" in each.cmdline()]
            elif name == "command":
                targets = command[:1]
            else:
                targets = family_of(pids[name]) if pids.get(name) else []
            if targets := alive(targets):
                # Now and then it is a child: a backend of Postgres, or a parser.
                may_be_child = name in ("kb", "sandbox") and pick < 0.3
                targets[int(pick / 0.3 * len(targets)) if may_be_child else 0].kill()
                return True
        return False

    def keep_running(self):
        if self.run and self.run.poll() is not None:
            self.await_end()
        if not self.run:
            if len(self.finished_at) == self.count:
                more = self.dice.randint(20, 500)
                self.lab.add(bills(range(self.count, self.count + more)))
                self.count += more
            self.run = self.lab.start_run(*FLAGS, "--concurrency", CONCURRENCY)

    def await_end(self):
        run, self.run = self.run, None
        _, complaints = run.communicate(timeout=HANG_SECONDS)
        agents = [each for each in self.processes if _is_agent(each)]
        eventually(lambda: not alive(agents), 10)
        self.exits[run.returncode] += 1
        assert "Traceback" not in complaints and "report it" not in complaints, complaints
        for number in audit(self.lab.output):
            self.finished_at.setdefault(number, len(self.lab.model.requests))
        if run.returncode == 0:
            audit_finished(self.lab.output, range(self.count))
        return run.returncode, complaints

    def kill_the_lab(self, name):
        """With nobody holding the lab, every process must end by itself."""
        self.kill_one(name)
        self.control.leave()
        eventually(lambda: not alive(self.processes), 30)

    def finish(self):
        self.run = self.lab.start_run(*FLAGS)
        status, complaints = self.await_end()
        assert status == 0, complaints

    def end(self):
        if self.run:
            self.run.kill()
            self.run.communicate()


def _is_agent(process):
    with suppress(psutil.NoSuchProcess):
        return "fumehood_agent" in process.cmdline()
    return False


@pytest.mark.slow
@pytest.mark.timeout(100 * KILLS)
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_kills_lose_nothing(cold_lab, seed):
    ordeal = Ordeal(cold_lab, seed)
    victims = [VICTIMS[(seed + turn) % len(VICTIMS)] for turn in range(KILLS - 1)]
    ordeal.dice.shuffle(victims)
    try:
        for victim in victims:
            ordeal.kill_one(victim)
        ordeal.kill_the_lab(("supervisor", "command")[seed % 2])
        ordeal.finish()
    finally:
        ordeal.end()

    asked = asked_about(cold_lab.model.requests)
    assert not [number for turn, number in enumerate(asked) if turn >= ordeal.finished_at[number]]
    repeated = len(asked) - ordeal.count
    print(
        f"\nkills {dict(ordeal.kills)}, exits {dict(ordeal.exits)}, {ordeal.count} files, {repeated} repeats"
    )
    assert 0 <= repeated <= KILLS * CONCURRENCY
