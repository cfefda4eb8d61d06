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
    folder that it sees: that of the last run, or else input/items, unless given.
    """
    import asyncio
    import os

    import pydantic

    pydantic.BaseModel.model_config["defer_build"] = True  # the SDK's types are a fifth of the start

    from fumehood.lab_server.server import serve_lab
    from fumehood.running.last_request import last_folders
    from fumehood.running.request import Folders, find_input
    from fumehood.settings import load_settings
    from fumehood_core.errors import SetupError

    settings = load_settings(lab and os.path.expanduser(lab))  # a client starts this with no shell
    if settings.lab.is_implicit and input is None:
        raise SetupError("This folder is not a lab. Name one: fumehood mcp --lab DIR")
    last = last_folders(settings.lab)
    source = find_input(settings.lab, last.input if last and input is None else input)
    folders = last if last and last.input == source else Folders(source, settings.lab.output)
    asyncio.run(serve_lab(settings, folders, read_only=read_only))
