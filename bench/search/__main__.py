"""Measures search, and prints the tables of docs/search.md."""

import os
import sys

import click

from bench.meter import Failed
from bench.peers import python_with
from bench.search import embedder, recall, speed
from bench.search.serving import lab_with


@click.command()
@click.argument("what", type=click.Choice(["recall", "speed"]))
@click.option("--passages", type=click.IntRange(100), default=100_000, show_default=True, help="For speed.")
def main(what: str, passages: int) -> None:
    """Measure search through `fumehood serve`. Recall downloads all-MiniLM-L6-v2, into a venv of its own."""
    load = os.getloadavg()[0]
    try:
        if what == "recall":
            with lab_with(python_with(embedder.REQUIREMENTS), "minilm") as lab:
                lines = recall.measure(lab)
        else:
            with lab_with(sys.executable, "random") as lab:
                lines = speed.measure(lab, passages)
    except Failed as failure:
        raise click.ClickException(str(failure)) from failure
    click.echo("\n".join([*lines, "", f"{len(os.sched_getaffinity(0))} cores, load {load:.1f} before."]))


if __name__ == "__main__":
    main()
