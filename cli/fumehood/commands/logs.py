"""`fumehood logs`."""

import click


@click.command()
@click.argument("services", nargs=-1)
@click.option(
    "-n", "--lines", type=click.IntRange(0), default=40, show_default=True, help="Lines per service."
)
@click.option("-f", "--follow", is_flag=True, help="Keep printing new lines.")
def command(services: tuple[str, ...], lines: int, follow: bool) -> None:
    """Show the logs of these services, or of all."""
    from fumehood.runtimes import open_runtime
    from fumehood.settings import load_settings

    open_runtime(load_settings()).logs(services, lines=lines, follow=follow)
