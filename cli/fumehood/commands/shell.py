"""`fumehood shell`."""

import click


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--input", "source", metavar="DIR", help="The input folder.  [default: input/items]")
@click.option("--output", metavar="DIR", help="The output folder.  [default: output]")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def command(
    context: click.Context, source: str | None, output: str | None, arguments: tuple[str, ...]
) -> None:
    """Open a shell in the agent's box. ARGUMENTS go to the shell."""
    from fumehood.running.request import Request, find_folders
    from fumehood.runtimes import open_runtime
    from fumehood.runtimes.base import Mount
    from fumehood.settings import load_settings

    settings = load_settings()
    folders = find_folders(settings.lab, Request(input=source, output=output))
    folders.output.mkdir(parents=True, exist_ok=True)
    mounts = Mount("input", folders.input), Mount("output", folders.output, writable=True)
    with open_runtime(settings).services() as services:
        code = services.shell(mounts, arguments)
    context.exit(code)
