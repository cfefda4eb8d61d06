"""`fumehood review`."""

from pathlib import Path
from typing import Any

import click

from fumehood.options import FOLDER, output_option


@click.command()
@click.argument("items", metavar="[ID]...", nargs=-1)
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Check N random items that are ok.")
@click.option("--failed", is_flag=True, help="Type in the values of items that failed.")
@click.option("--list", "only_list", is_flag=True, help="Show the items, and ask nothing.")
@click.option("--set", "edits", metavar="FIELD=VALUE", multiple=True, help="Correct one value. Repeatable.")
@click.option("--accept", is_flag=True, help="Accept the values that are not set.")
@click.option("--undo", is_flag=True, help="Withdraw an item's correction.")
@output_option
@click.option("--input", "input_folder", type=FOLDER, help="Where the files are.  [default: as in the run]")
def command(output: Path | None, input_folder: Path | None, **flags: Any) -> None:
    """Check items beside their evidence, and accept or correct them.

    With no ID, goes through the items whose status is review.
    """
    from fumehood.outputs import open_output
    from fumehood.reviewing.request import Request, carry_out
    from fumehood.reviewing.session import Session
    from fumehood.reviewing.store import Store
    from fumehood.runtimes import open_runtime
    from fumehood.settings import load_settings
    from fumehood_core.errors import SetupError

    request, settings = Request(**flags), load_settings()
    if not settings.mode_includes("kb"):
        raise SetupError(f"MODE={settings.mode} has no memory to keep corrections in. Use MODE=kb or full.")
    with open_output(output or settings.lab.output) as folder, open_runtime(settings).services() as services:
        carry_out(request, Session(folder, Store(services.admin_url, settings.lab.tenant), input_folder))
