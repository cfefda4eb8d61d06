"""Options that several commands share."""

from pathlib import Path

import click

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)

output_option = click.option("--output", type=FOLDER, help="The run's output folder.  [default: output]")
report_option = click.option("--report", type=FOLDER, help="The folder to write to.  [default: report]")
kind_option = click.option(
    "--kind", "kinds", metavar="KIND", multiple=True, help="Only this kind, such as pdf. Repeatable."
)
where_option = click.option(
    "--where", metavar="TEST", multiple=True, help='Only items whose row passes: "total>100". Repeatable.'
)
