"""`fumehood seed`."""

import click

from fumehood.asking import confirm_deletion, yes_option


@click.command()
@yes_option
def command(yes: bool) -> None:
    """Empty the memory, after asking."""
    from fumehood.running.summary import count
    from fumehood.runtimes import open_runtime
    from fumehood.runtimes.database import connect
    from fumehood.settings import load_settings
    from fumehood_kb.upkeep import count_answers, empty_memory

    with open_runtime(load_settings()).services() as services:
        with connect(services.admin_url) as connection:
            answers = count(count_answers(connection), "remembered answer")
        click.echo(f"This deletes {answers} and all extracted text. Corrections and spend stay.")
        confirm_deletion(yes)
        with connect(services.admin_url) as connection:
            empty_memory(connection)
    click.echo("The memory is empty.")
