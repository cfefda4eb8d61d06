"""`fumehood down`."""

import click


@click.command()
def command() -> None:
    """Stop the services. The memory stays."""
    from fumehood.runtimes import open_runtime
    from fumehood.settings import load_settings

    runtime = open_runtime(load_settings())
    runtime.down()
    click.echo(
        "A command is using the lab, which stops when it ends." if runtime.states() else "The lab is down."
    )
