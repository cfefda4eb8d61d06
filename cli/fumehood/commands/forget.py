"""`fumehood forget`."""

from pathlib import Path

import click


@click.command()
@click.option("--run", "run_id", metavar="RUN", help="The answers that this run made: see `fumehood runs`.")
@click.option("--item", metavar="ID", help="The answers about this item's bytes.")
@click.option("--specialist", metavar="NAME", help="The answers of this specialist.")
@click.option("--output", type=Path, metavar="DIR", help="Where the item's record is.  [default: output]")
def command(run_id: str | None, item: str | None, specialist: str | None, output: Path | None) -> None:
    """Remove answers from the memory, so that the next run asks again.

    An answer must match every option given.
    """
    from fumehood.runtimes import open_runtime
    from fumehood.runtimes.database import connect
    from fumehood.settings import load_settings
    from fumehood.wording import count
    from fumehood_core.errors import SetupError
    from fumehood_kb.upkeep import forget

    if run_id is None and item is None and specialist is None:
        raise SetupError("Say what to forget: --run, --item or --specialist. `fumehood seed` forgets it all.")
    settings = load_settings()
    sha256 = None if item is None else _hash_of(item, output or settings.lab.output)
    with open_runtime(settings).services() as services, connect(services.admin_url) as connection:
        forgotten = forget(connection, run_id=run_id, sha256=sha256, specialist=specialist)
    if not forgotten:
        raise SetupError("No remembered answer matches. Check the spelling.")
    click.echo(f"Forgot {count(forgotten, 'answer')}. The output keeps its records until the next run.")


def _hash_of(item: str, output: Path) -> str:
    from fumehood_core.errors import SetupError
    from fumehood_core.output import OutputFolder

    with OutputFolder(output) as folder:
        record = folder.record(item)
    if not record or not record.sha256:
        raise SetupError(f"{output} has no record of an item {item!r}. Check the ID, or give --output.")
    return record.sha256
