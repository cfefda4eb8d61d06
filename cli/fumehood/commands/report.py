"""`fumehood report`."""

from pathlib import Path

import click

from fumehood.options import output_option, report_option


@click.command()
@output_option
@report_option
def command(output: Path | None, report: Path | None) -> None:
    """Write report/index.html: one page that explains the run."""
    from fumehood.cleaning import is_our_page
    from fumehood.outputs import open_output
    from fumehood.report.page import PAGE, write_report
    from fumehood.report.surroundings import recalling
    from fumehood.settings import load_settings
    from fumehood_core.errors import SetupError
    from fumehood_core.terminal import inert

    settings = load_settings()
    lab = settings.lab
    page = lab.report / PAGE
    if lab.is_implicit and not report and page.exists() and not is_our_page(page):
        raise SetupError(
            f"{page} is not a fumehood report, so it stays. Choose another folder with --report."
        )
    with open_output(output or lab.output) as folder, recalling(settings) as recall:
        click.echo(inert(str(write_report(folder, report or lab.report, recall))))
