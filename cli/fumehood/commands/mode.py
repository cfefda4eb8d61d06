"""`fumehood mode`."""

import click

ADDS = {
    "gateway": "the gateway, its spend database and the mock: for `ask` and your own clients",
    "agent": "and the sandbox and the pipeline: `run` works, and remembers nothing",
    "kb": "and the memory: nothing is paid for twice",
    "full": "and tracing",
}


@click.command()
def command() -> None:
    """Say how much of the lab runs."""
    from fumehood.settings import MODES, load_settings

    settings = load_settings()
    click.echo(f"MODE={settings.mode} RUNTIME={settings.runtime}")
    for number, mode in enumerate(MODES, 1):
        click.echo(f"{'*' if mode == settings.mode else ' '} {number} {mode:<8} {ADDS[mode]}")
    click.echo(f"Set MODE, by name or number, in the environment or in {settings.lab.env_file}.")
