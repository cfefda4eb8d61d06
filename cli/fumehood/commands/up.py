"""`fumehood up`."""

import click


@click.command()
def command() -> None:
    """Keep the services running, so that runs start at once."""
    from fumehood.runtimes import open_runtime
    from fumehood.settings import load_settings

    settings = load_settings()
    click.echo(f"Starting the lab (MODE={settings.mode}, RUNTIME={settings.runtime})", err=True)
    open_runtime(settings).up()
    click.echo(f"The gateway is at http://127.0.0.1:{settings.gateway_port}/v1")
    click.echo(f"Its keys are in {settings.lab.env_file}. `fumehood down` stops the lab.")
