"""Measures the chosen rows, saves every sample, and prints the tables."""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from bench import stand_in, tables
from bench.figures import Figures
from bench.lab import Lab
from bench.meter import Failed, Meter
from bench.peers import Peers
from bench.rig import Rig
from bench.rows import ROWS

QUICK_SHARE = 0.02


@click.command()
@click.option("--row", "rows", multiple=True, type=click.Choice(list(ROWS)), help="Repeatable. Default: all.")
@click.option("--repeats", type=click.IntRange(1), default=3, show_default=True)
@click.option("--quick", is_flag=True, help="A fiftieth of the files. The targets mean little at that size.")
@click.option("--peers/--no-peers", default=True, help="Install and run DocETL and CocoIndex.")
@click.option("--cold/--no-cold", default=True, help="Also measure with the lab down.")
@click.option("--save", type=click.Path(path_type=Path), default="report/bench.json", show_default=True)
def main(rows: tuple[str, ...], repeats: int, quick: bool, peers: bool, cold: bool, save: Path) -> None:
    """Measure fumehood. Leave the machine idle meanwhile."""
    figures = Figures(load_before=os.getloadavg()[0])
    save.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fumehood-bench-")))
        model = stack.enter_context(stand_in.running())
        meter = Meter(model, scratch / "last.log")
        try:
            lab = stack.enter_context(Lab(scratch / "lab", meter))
            others = Peers(scratch / "peers", meter) if peers else None
            rig = Rig(scratch, meter, lab, others, figures, repeats, QUICK_SHARE if quick else 1, cold)
            for row in rows or ROWS:
                try:
                    ROWS[row](rig)
                finally:
                    save.write_text(figures.model_dump_json(indent=1))
        except Failed as failure:
            raise click.ClickException(str(failure)) from failure
    click.echo(tables.markdown(figures))


if __name__ == "__main__":
    main()
