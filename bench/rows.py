"""The work that is measured. Tools take turns within a round, so a slow minute hits them all."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import files
from bench.figures import Figures, Sample
from bench.lab import Lab
from bench.meter import Command, Failed, Meter
from bench.peers import REQUIREMENTS, Peers
from fumehood.config.pipeline import load_pipeline

COLD = ", cold"
LIBRARIES = "import asyncio, click, dotenv, psycopg, ruamel.yaml, uvloop; from pydantic import BaseModel"
OWN_MODULES = "import fumehood.main, fumehood.running.agent, fumehood.running.plan, fumehood_agent.main"


@dataclass(frozen=True)
class Rig:
    scratch: Path
    meter: Meter
    lab: Lab
    peers: Peers | None
    figures: Figures
    repeats: int
    share: float
    cold: bool

    def sized(self, count: int) -> int:
        return max(5, round(count * self.share))

    def folder(self, name: str, count: int, *writers: files.Writer) -> Path:
        return files.make(self.scratch / f"{name}-{count}", count, *writers)

    def rounds(self, *, long: bool = False) -> Iterator[str]:
        """With the lab up, then down, where long work is done once. Yields what ends a case's name."""
        for ending in ("", COLD) if self.cold else ("",):
            self.lab.set_up(not ending)
            for _ in range(1 if ending and long else self.repeats):
                yield ending

    def note(self, case: str, sample: Sample) -> None:
        self.figures.cases.setdefault(case, []).append(sample)
        print(f"{case}: {sample.seconds:.2f} s, CPU {sample.cpu_seconds}", file=sys.stderr)

    def first_run(self, case: str, folder: Path, *flags: object) -> None:
        self.lab.forget()
        self.note(case, self.lab.run(folder, *flags))

    def repeat_run(self, case: str, folder: Path, *flags: object) -> None:
        sample = self.lab.run(folder, *flags)
        if sample.model_calls:
            raise Failed(f"{case} called the model, so it was not remembered.")
        self.note(case, sample)

    def time(self, case: str, items: int, *argv: object) -> None:
        self.note(case, self.meter.measure(Command(argv, self.scratch, {}, "command"), items))

    def with_templates(self) -> tuple[str, Path]:
        """The flag for the default pipeline, with a `summary` on each specialist."""
        pipeline = load_pipeline(self.lab.root / "agent" / "pipeline.yaml", None)
        specialists = {
            name: each.model_dump(mode="json", exclude_defaults=True) | {"summary": "{bytes} bytes."}
            for name, each in pipeline.specialists.items()
        }
        path = self.scratch / "templates.yaml"
        path.write_text(json.dumps({"specialists": specialists}))
        return "--pipeline", path


def invoices(rig: Rig) -> None:
    count = rig.sized(1000)
    folder = rig.folder("invoices", count, files.invoice)
    for cold in rig.rounds():
        for case, run in (("invoices", rig.first_run), ("invoices again", rig.repeat_run)):
            run(case + cold, folder, "--extract", files.EXTRACT)
            files.require_invoice_facts("fumehood", rig.lab.results(), count)
        if rig.peers and not cold:
            rig.peers.forget()
            for peer in REQUIREMENTS:
                for case in ("invoices", "invoices again"):
                    rig.note(f"{case}, {peer}", rig.peers.run(peer, folder, count))


def mixed(rig: Rig) -> None:
    folder = rig.folder("mixed", rig.sized(2000), *files.MIXED)
    for cold in rig.rounds(long=True):
        rig.first_run("mixed" + cold, folder)


def templates(rig: Rig) -> None:
    texts = rig.folder("texts", rig.sized(2000), files.text)
    for cold in rig.rounds():
        rig.first_run("texts with templates" + cold, texts, *rig.with_templates())
        if not cold:
            rig.first_run("texts", texts)
    rig.lab.set_up(True)
    for case, count in (("few mixed with templates", 200), ("mixed with templates", 2000)):  # for their calls
        rig.first_run(case, rig.folder("mixed", rig.sized(count), *files.MIXED), *rig.with_templates())


def scale(rig: Rig) -> None:
    flags, count = rig.with_templates(), rig.sized(100_000)
    for cold in rig.rounds(long=True):
        rig.first_run("tenth" + cold, rig.folder("invoices", count // 10, files.invoice), *flags)
    folder = rig.folder("invoices", count, files.invoice)
    rig.lab.set_up(True)
    rig.first_run("large", folder, *flags)  # once, because it takes minutes
    rig.repeat_run("large, second run", folder, *flags)  # every record's `source` becomes `memory`
    records = rig.lab.output / "items"
    written = records.stat().st_mtime_ns
    for cold in rig.rounds(long=True):
        rig.repeat_run("large again" + cold, folder, *flags)
        if not cold:
            rig.time("sha256sum", count, "find", folder, "-type", "f", "-exec", "sha256sum", "{}", "+")
    if records.stat().st_mtime_ns != written:
        raise Failed("A repeat run rewrote a record.")


def start(rig: Rig) -> None:
    folder = rig.folder("texts", 5, files.text)
    rig.lab.set_up(True)
    rig.lab.forget()
    rig.lab.run(folder)
    for cold in rig.rounds():
        rig.repeat_run("five again" + cold, folder)
        if not cold:
            rig.time("help", 0, *rig.lab.command("--help").argv)
            rig.time("import libraries", 0, sys.executable, "-c", LIBRARIES)
            rig.time("import all", 0, sys.executable, "-c", OWN_MODULES)


ROWS = {row.__name__: row for row in (invoices, mixed, templates, start, scale)}
