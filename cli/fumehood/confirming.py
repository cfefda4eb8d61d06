"""Asks before something is deleted, or paid for."""

import click

from fumehood_core.errors import SetupError

yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask.")


def confirm_deletion(yes: bool) -> None:
    confirm(yes, otherwise="Nothing was deleted.")


def confirm(yes: bool, *, otherwise: str) -> None:
    try:
        agreed = yes or click.confirm("Go on?", err=True)
    except click.Abort:  # no answer can be had
        agreed = False
    if not agreed:
        raise SetupError(f"{otherwise} Answer y, or give --yes.")
