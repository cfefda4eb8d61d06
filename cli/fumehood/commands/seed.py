"""`fumehood seed`."""

import click

from fumehood.confirming import confirm_deletion, yes_option


@click.command()
@yes_option
def command(yes: bool) -> None:
    """Empty the memory and the search index, after asking."""
    from fumehood.cleaning import delete, refuse_one_tenant
    from fumehood.runtimes import open_runtime
    from fumehood.runtimes.database import connect
    from fumehood.settings import load_settings
    from fumehood.wording import count
    from fumehood_core.terminal import inert
    from fumehood_kb.upkeep import count_answers, empty_memory

    settings = load_settings()
    refuse_one_tenant(settings.lab, "seed")
    indexes = sorted((settings.lab.state / "index").glob("*"))  # not their folder, which a server holds
    with open_runtime(settings).services() as services:
        with connect(services.admin_url) as connection:
            answers = count(count_answers(connection), "remembered answer")
        click.echo(f"This deletes {answers} and all extracted text. Corrections and spend stay.")
        if names := [index.name for index in indexes if index.is_dir()]:
            click.echo(inert(f"It also deletes the search index of: {', '.join(names)}."))
        click.echo("Users, threads, their memories and the audit stay too.")
        confirm_deletion(yes)
        with connect(services.admin_url) as connection:
            empty_memory(connection)
    for index in indexes:
        delete(index)
    click.echo("The memory is empty.")
