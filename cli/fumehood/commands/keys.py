"""`fumehood keys`."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from fumehood.config.keys import Keys
    from fumehood_kb.keys import Balance

COLUMNS = ("KEY", "SPENT", "BUDGET", "LEFT", "RESETS", "SECRET IN", "MODELS")


@click.command()
@click.option("--reset", metavar="NAME", multiple=True, help="Set this key's spend to zero. Repeatable.")
@click.option("--rotate", metavar="NAME", multiple=True, help="Give this key a new secret. Repeatable.")
def command(reset: tuple[str, ...], rotate: tuple[str, ...]) -> None:
    """Apply gateway/agents.yaml and show each key's spend.

    A key that is no longer in the file is revoked.
    """
    from fumehood.config.keys import load_keys
    from fumehood.runtimes import open_runtime
    from fumehood.runtimes.database import connect
    from fumehood.settings import load_settings
    from fumehood.wording import aligned
    from fumehood_core.terminal import inert
    from fumehood_kb.keys import balances, reset_spend

    settings = load_settings()
    keys = load_keys(settings)
    to_reset, to_rotate = [keys[name] for name in reset], [keys[name] for name in rotate]
    for key in to_rotate:
        key.rotate()
    with open_runtime(settings).services() as services, connect(services.admin_url) as connection:
        for key in to_reset:
            reset_spend(connection, key.name)
        rows = [[*map(inert, _row(balance, keys))] for balance in balances(connection)]
    for line in aligned(COLUMNS, rows):
        click.echo(line)
    click.echo(f"Amounts are USD. The secrets are in {settings.lab.env_file}.", err=True)


def _row(balance: "Balance", keys: "Keys") -> tuple[str, ...]:
    from fumehood_kb.keys import format_usd

    spent = format_usd(balance.spent)
    if balance.name not in keys.by_name:
        return balance.name, spent, "revoked", "", "", "", ""
    entry = keys[balance.name].entry
    budget, left = (
        "no limit" if nanos is None else format_usd(nanos) for nanos in (balance.budget, balance.left)
    )
    resets = f"{balance.resets_at.astimezone():%Y-%m-%d %H:%M}" if balance.resets_at else "never"
    return balance.name, spent, budget, left, resets, entry.env, ", ".join(entry.models)
