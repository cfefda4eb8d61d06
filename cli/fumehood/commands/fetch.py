"""`fumehood fetch`."""

import click


@click.command()
@click.option(
    "--allow",
    metavar="HOST",
    multiple=True,
    help="A host that may be fetched: example.com, *.example.com or example.com:8443. Repeatable.",
)
@click.option(
    "--allow-private",
    metavar="ADDRESS",
    multiple=True,
    help="A private address or range that an allowed host may have, such as 10.0.0.5. Repeatable.",
)
@click.option("--port", type=click.IntRange(1, 65535), help="Where to listen, on loopback.  [default: 4100]")
def command(allow: tuple[str, ...], allow_private: tuple[str, ...], port: int | None) -> None:
    """Serve the web fetch to assistants, until Ctrl-C.

    An assistant can use it once both it and its key list the tool `fetch-fetch`.
    """
    from fumehood.fetching import run_fetch
    from fumehood.settings import load_settings

    settings = load_settings(
        fetch_allow=" ".join(allow) or None, fetch_allow_private=" ".join(allow_private) or None
    )
    run_fetch(settings, port)
