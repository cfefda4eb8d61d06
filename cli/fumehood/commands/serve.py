"""`fumehood serve`."""

from pathlib import Path

import click


@click.command()
@click.option("--port", type=int, metavar="N", help="On 127.0.0.1; 0 takes a free one.  [default: 8000]")
@click.option("--workers", type=int, metavar="N", help="Processes that answer.  [default: 1]")
@click.option(
    "--assistants", type=Path, metavar="FILE", help="The assistants.  [default: assistant/assistants.yaml]"
)
@click.option("--model", metavar="NAME", help="For assistants that name none.  [default: ASSISTANT_MODEL]")
def command(port: int | None, workers: int | None, assistants: Path | None, model: str | None) -> None:
    """Serve search, chat and uploads over HTTP, until Ctrl-C.

    Prints its URL when it is ready. Callers need a key from `fumehood users add`.
    """
    from fumehood.assisting.serving.server import serve
    from fumehood.settings import load_settings

    def announce(url: str) -> None:
        click.echo(url)
        click.echo(f"Ready. The API is described at {url}/docs. Ctrl-C stops.", err=True)

    settings = load_settings(api_port=port, api_workers=workers, assistant_model=model)
    serve(settings, assistants, announce)
