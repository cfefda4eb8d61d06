"""`fumehood ps`."""

import click


@click.command()
def command() -> None:
    """Show what is running."""
    from fumehood.runtimes import open_runtime
    from fumehood.settings import load_settings

    states = open_runtime(load_settings()).states()
    for service in states:
        click.echo(f"{service.name:<16} {service.state:<10} {service.detail}")
    if not states:
        click.echo("Nothing is running.")
