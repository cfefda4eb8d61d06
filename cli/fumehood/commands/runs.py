"""`fumehood runs`."""

from pathlib import Path

import click

from fumehood.options import output_option


@click.command()
@output_option
@click.option("--json", "as_json", is_flag=True, help="Print each run's totals as JSON.")
def command(output: Path | None, as_json: bool) -> None:
    """List the past runs, oldest first."""
    import json

    from fumehood.outputs import open_output, past_runs
    from fumehood.settings import load_settings
    from fumehood.wording import aligned, usd
    from fumehood_core.terminal import inert

    with open_output(output or load_settings().lab.output) as folder:
        runs = past_runs(folder)
    if as_json:
        click.echo(json.dumps([run.model_dump(mode="json") for run in runs], indent=2))
        return
    rows = [
        (
            inert(run.run_id),
            f"{run.started.astimezone():%Y-%m-%d %H:%M}",
            f"{run.total:,}" if run.complete else f"{run.total:,} (stopped)",
            *(f"{run.statuses.get(status, 0):,}" for status in ("ok", "review", "error", "skipped")),
            usd(run.usage.cost_usd),
            usd(run.saved_usd),
            f"{run.seconds:,.1f} s",
            inert(", ".join(sorted({specialist.model for specialist in run.specialists.values()}))),
        )
        for run in runs
    ]
    header = (
        "Run",
        "Started",
        "Items",
        "Ok",
        "Review",
        "Error",
        "Skipped",
        "Cost",
        "Saved",
        "Time",
        "Models",
    )
    click.echo("\n".join(aligned(header, rows)))
