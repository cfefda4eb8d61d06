"""`fumehood kb`."""

import click


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def command(context: click.Context, arguments: tuple[str, ...]) -> None:
    """Open psql on the memory. ARGUMENTS go to psql."""
    from fumehood.runtimes import open_runtime
    from fumehood.settings import load_settings

    with open_runtime(load_settings()).services() as services:
        code = services.psql(arguments)
    context.exit(code)
