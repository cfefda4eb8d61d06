"""`fumehood clean`."""

import click

from fumehood.asking import confirm_deletion, yes_option


@click.command()
@yes_option
def command(yes: bool) -> None:
    """Delete the lab's state, output and report, after asking."""
    from fumehood.cleaning import delete, made_by_fumehood, runtimes_used
    from fumehood.runtimes import open_runtime
    from fumehood.settings import load_settings

    settings = load_settings()
    doomed = made_by_fumehood(settings.lab)
    click.echo("This stops the lab, and deletes its memory, corrections and record of spend. It removes:")
    for path in doomed:
        click.echo(f"  {path}")
    click.echo("The input, the configuration, .env and any database in KB_URL stay.")
    confirm_deletion(yes)
    for runtime in {settings.runtime, *runtimes_used(settings.lab)}:
        open_runtime(load_settings(runtime=runtime)).erase()
    for path in doomed:
        delete(path)
    click.echo("The lab is clean.")
