"""`fumehood mcp`."""

import click


@click.command()
@click.argument("input", required=False)
@click.option(
    "--lab", metavar="DIR", help="The lab to serve. A client chooses the current folder, so name it."
)
@click.option("--read-only", is_flag=True, help="Leave out the tool that writes.")
def command(input: str | None, lab: str | None, read_only: bool) -> None:
    """Serve the lab to an MCP client, on standard input and output.

    It can list and read the inputs, read records, search, and save files in output/files. INPUT is the
    folder that it sees: the lab's input/items unless given.
    """
    import asyncio
    import os

    from fumehood.lab_server.server import serve_lab
    from fumehood.running.request import find_input
    from fumehood.settings import load_settings
    from fumehood_core.errors import SetupError

    settings = load_settings(lab and os.path.expanduser(lab))  # a client starts this with no shell
    if settings.lab.is_implicit and input is None:
        raise SetupError("This folder is not a lab. Name one: fumehood mcp --lab DIR")
    asyncio.run(serve_lab(settings, find_input(settings.lab, input), read_only=read_only))
