"""`fumehood report`."""

from pathlib import Path

import click

from fumehood.evaluation.options import output_option, report_option


@click.command()
@output_option
@report_option
def command(output: Path | None, report: Path | None) -> None:
    """Write report/index.html: one page that explains the run."""
    from fumehood.evaluation.history import open_output
    from fumehood.report.page import write_report
    from fumehood.settings import load_settings
    from fumehood_core.terminal import inert

    lab = load_settings().lab
    with open_output(output or lab.output) as folder:
        click.echo(inert(str(write_report(folder, report or lab.report))))
