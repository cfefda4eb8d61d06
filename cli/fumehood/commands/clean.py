"""`fumehood clean`."""

import click

from fumehood.confirming import confirm_deletion, yes_option


@click.command()
@yes_option
def command(yes: bool) -> None:
    """Delete the lab's state, and every tenant's output and report, after asking."""
    from fumehood.cleaning import delete, made_by_fumehood, named_tenants, refuse_one_tenant, runtimes_used
    from fumehood.runtimes import open_runtime
    from fumehood.settings import load_settings
    from fumehood_core.terminal import inert

    settings = load_settings()
    refuse_one_tenant(settings.lab, "clean")
    views = [settings.lab, *named_tenants(settings.lab)]
    doomed = dict.fromkeys(path for view in views for path in made_by_fumehood(view))
    click.echo(
        "This stops the lab, and deletes its memory, corrections and record of spend, "
        "with every tenant's index, users, threads, memories and audit. It removes:"
    )
    for path in doomed:
        click.echo(inert(f"  {path}"))
    click.echo("The input, the configuration, .env and any database in KB_URL stay.")
    confirm_deletion(yes)
    for runtime in {settings.runtime, *runtimes_used(settings.lab)}:
        open_runtime(load_settings(runtime=runtime)).erase()
    for path in doomed:
        delete(path)
    click.echo("The lab is clean.")
