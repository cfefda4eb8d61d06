"""`fumehood index`."""

import click


@click.command()
@click.argument("input", required=False)
@click.option(
    "--output", metavar="DIR", help="Where the records with its fields are.  [default: the last run's]"
)
@click.option("--pipeline", metavar="FILE", help="For its limits and exclusions.  [default: the last run's]")
@click.option("--tenant", metavar="NAME", help="Use this tenant's folders and index.")
@click.option("--rebuild", is_flag=True, help="Make it afresh, and pay for every passage again.")
def command(
    input: str | None, output: str | None, pipeline: str | None, tenant: str | None, rebuild: bool
) -> None:
    """Make a folder searchable, or bring its index up to date.

    INPUT is the folder that was last run or indexed, unless given. Only new passages are embedded, by
    the model that EMBEDDING_MODEL names.
    """
    import asyncio
    from contextlib import closing

    from fumehood.assisting.indexing import update_index
    from fumehood.assisting.indexing.display import IndexDisplay, report
    from fumehood.assisting.indexing.updating import folders_to_index
    from fumehood.assisting.session import open_host
    from fumehood.running.last_request import save_folders
    from fumehood.running.request import Request
    from fumehood.settings import load_settings

    settings, request = load_settings(tenant=tenant), Request(input, output, pipeline)
    save_folders(settings.lab, folders_to_index(settings, request))
    with open_host(settings) as host, closing(IndexDisplay()) as display:
        indexed = asyncio.run(update_index(host, settings, request, rebuild=rebuild, show=display.show))
    report(indexed)
