"""`fumehood worker`."""

import click


@click.command()
@click.argument("input", required=False)
@click.option("--scale", type=click.IntRange(1), default=1, metavar="N", help="How many.  [default: 1]")
@click.option("--env", is_flag=True, help="Print the settings for workers that start elsewhere, and end.")
def command(input: str | None, scale: int, env: bool) -> None:
    """Work for `run --distributed`, until Ctrl-C.

    INPUT is the folder that those runs process: the lab's input/items unless given.
    """
    import os
    import shlex

    from fumehood.distributing.workers import run_processes, run_workers, worker_environment
    from fumehood.running.request import find_input
    from fumehood.settings import load_settings
    from fumehood_core import wiring

    if wiring.QUEUE_URL in os.environ and not env:  # another machine's lab
        told = {name: value for name, value in os.environ.items() if name.startswith("FUMEHOOD_")}
        run_processes(told | ({wiring.WORKER_INPUT: os.path.abspath(input)} if input else {}), scale)
        return
    settings = load_settings()
    source = find_input(settings.lab, input)
    if env:
        for name, value in worker_environment(settings, source).items():
            click.echo(f"{name}={shlex.quote(value)}")
    else:
        run_workers(settings, source, scale)
