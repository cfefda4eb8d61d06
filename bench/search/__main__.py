"""Measures search, and prints the tables of docs/search.md."""

import os
import subprocess
import sys
from pathlib import Path

import click

from bench.meter import Failed
from bench.search import embedder, recall, speed
from bench.search.serving import lab_with


@click.command()
@click.argument("what", type=click.Choice(["recall", "speed"]))
@click.option("--passages", type=click.IntRange(100), default=100_000, show_default=True, help="For speed.")
@click.option(
    "--venv", type=Path, default="report/minilm", show_default=True, help="For recall: the model's packages."
)
def main(what: str, passages: int, venv: Path) -> None:
    """Measure search through `fumehood serve`. Recall downloads all-MiniLM-L6-v2 (90 MB)."""
    load = os.getloadavg()[0]
    try:
        with lab_with(*(_install(venv), "minilm") if what == "recall" else (sys.executable, "random")) as lab:
            lines = recall.measure(lab) if what == "recall" else speed.measure(lab, passages)
    except Failed as failure:
        raise click.ClickException(str(failure)) from failure
    click.echo("\n".join([*lines, "", f"{len(os.sched_getaffinity(0))} cores, load {load:.1f} before."]))


def _install(venv: Path) -> Path:
    python = venv.absolute() / "bin" / "python"
    if not (done := venv / ".installed").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *embedder.PACKAGES], check=True)
        done.touch()
    return python


if __name__ == "__main__":
    main()
