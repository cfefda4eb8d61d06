"""What every row is measured with."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import files
from bench.figures import Figures, Sample
from bench.lab import Lab
from bench.meter import Command, Failed, Meter
from bench.peers import Peers
from fumehood.config.pipeline import load_pipeline

COLD = ", cold"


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

    def time_command(self, case: str, items: int, *arguments: object) -> None:
        self.note(case, self.lab.measure(items, *arguments))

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
