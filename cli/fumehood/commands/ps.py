"""`fumehood ps`."""

import click


@click.command()
def command() -> None:
    """Show what is running."""
    from fumehood.runtimes import open_runtime
    from fumehood.settings import load_settings

    settings = load_settings()
    runtime = open_runtime(settings)
    states = runtime.states()
    if states and settings.get("KB_WORKER_PASSWORD"):  # generated when the queue is first used
        from fumehood.distributing.access import queue_state

        states += queue_state(runtime, states)
    for service in states:
        click.echo(f"{service.name:<16} {service.state:<10} {service.detail}")
    if not states:
        click.echo("Nothing is running.")
