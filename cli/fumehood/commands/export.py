"""`fumehood export`."""

from pathlib import Path

import click

from fumehood.options import FILE, output_option


@click.command()
@click.argument("file", type=FILE, required=False)
@output_option
def command(file: Path | None, output: Path | None) -> None:
    """Write the tables as an Excel workbook, with a sheet for each list.

    FILE is results.xlsx in the output folder unless given.
    """
    from fumehood.exporting.workbook import XLSX, write_workbook
    from fumehood.outputs import last_run, open_output
    from fumehood.settings import load_settings
    from fumehood.wording import count, warn_of_mock
    from fumehood_core.errors import SetupError
    from fumehood_core.folders import Folder
    from fumehood_core.terminal import inert

    if file and file.suffix.lower() != ".xlsx":
        raise SetupError(f"{file} does not end in .xlsx. For CSV, each run writes results.csv in the output.")
    with open_output(output or load_settings().lab.output) as folder, last_run(folder) as summary:
        file = file or folder.path / XLSX
        file.parent.mkdir(parents=True, exist_ok=True)
        with Folder(file.parent) as destination, destination.replacing(file.name) as workbook:
            sheets = write_workbook(folder, summary, workbook)

    click.echo(inert(str(file)))
    for sheet in sheets:
        click.echo(inert(f"  {', '.join(sheet.names)}: {count(sheet.rows, 'row')}"), err=True)
    if flagged := summary.statuses.get("review"):
        click.secho(f"{count(flagged, 'item')} still to check: `fumehood review`.", err=True, fg="yellow")
    if not summary.complete:
        click.secho("The last run was interrupted, so items may be missing.", err=True, fg="yellow")
    if summary.mock:
        warn_of_mock()
