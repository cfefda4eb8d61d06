"""Asks before something is deleted."""

import click

from fumehood_core.errors import SetupError

yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask.")


def confirm_deletion(yes: bool) -> None:
    try:
        agreed = yes or click.confirm("Go on?", err=True)
    except click.Abort:  # no answer can be had
        agreed = False
    if not agreed:
        raise SetupError("Nothing was deleted. Answer y, or give --yes.")
