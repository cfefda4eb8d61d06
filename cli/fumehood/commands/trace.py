"""`fumehood trace`."""

from pathlib import Path

import click

from fumehood.options import output_option


@click.command()
@click.argument("item_id", metavar="[ID]", required=False)
@output_option
@click.option("--prompts", is_flag=True, help="Show what each model call sent and got, where that was saved.")
def command(item_id: str | None, output: Path | None, prompts: bool) -> None:
    """Show what happened to an item, step by step.

    Without an ID, show the last run's own trace. This reads the output folder, and needs no server.
    """
    from fumehood.outputs import open_output
    from fumehood.settings import load_settings
    from fumehood.traces import item_lines, run_lines
    from fumehood_core.terminal import inert

    settings = load_settings()
    with open_output(output or settings.lab.output) as folder:
        lines = run_lines(folder) if item_id is None else item_lines(folder, item_id, prompts=prompts)
        for line in lines:
            click.echo(inert(line))
