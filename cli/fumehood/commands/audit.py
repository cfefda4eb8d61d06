"""`fumehood audit`."""

import re
from datetime import datetime, timedelta
from typing import Any

import click

_UNITS = {"m": "minutes", "h": "hours", "d": "days"}


def _moment(ctx: click.Context, option: click.Parameter, typed: str | None) -> datetime | None:
    if typed is None:
        return None
    if ago := re.fullmatch(r"(\d{1,5}) ?([mhd])", typed.strip().lower()):
        return datetime.now().astimezone() - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
    try:
        return datetime.fromisoformat(typed.strip()).astimezone()
    except ValueError as error:
        raise click.BadParameter("give a time such as 2027-01-31T09:00, or an age: 30m, 12h, 7d.") from error


@click.command()
@click.option("--tenant", metavar="NAME", help="Only this tenant's events.  [default: every tenant's]")
@click.option("--user", metavar="NAME", help="Only this user's. The command line is `operator`.")
@click.option("--thread", metavar="ID", help="Only this thread's.")
@click.option("--event", metavar="NAME", help="Only events of this name, such as topic_blocked.")
@click.option("--tool", metavar="NAME", help="Only events about this tool.")
@click.option("--since", metavar="WHEN", callback=_moment, help="A date or local time, or 30m, 12h, 7d.")
@click.option("--limit", type=click.IntRange(1, 1 << 62), metavar="N", help="Only the newest N.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def command(since: datetime | None, limit: int | None, as_json: bool, **wanted: str | None) -> None:
    """Show the assistants' tool calls, approvals and policy decisions, oldest first."""
    import json

    from fumehood.assisting.session import open_host
    from fumehood.runtimes.database import connect
    from fumehood.settings import load_settings
    from fumehood_core.tenants import TENANT_SETTING, tenant_name
    from fumehood_core.terminal import inert
    from fumehood_kb.audit import read_audit

    settings = load_settings()
    equal = {column: inert(value.strip()) for column, value in wanted.items() if value is not None}
    if (tenant := equal.get("tenant", settings.get(TENANT_SETTING))) is not None:
        equal["tenant"] = tenant_name(tenant)
    shown = 0
    with open_host(settings) as host, connect(host.services.admin_url) as connection:
        for shown, event in enumerate(read_audit(connection, equal, since, limit), 1):
            if as_json:
                print("[" if shown == 1 else ",", json.dumps(event, default=datetime.isoformat), sep="")
            else:
                print(inert(_line(event, json.dumps(event["details"], ensure_ascii=False))))
    if as_json:
        print("]" if shown else "[]")
    elif not shown:
        click.echo("No event matches." if equal or since else "The audit is empty.", err=True)


def _line(event: dict[str, Any], details: str) -> str:
    when, who = f"{event['at'].astimezone():%Y-%m-%d %H:%M:%S}", f"{event['tenant']}/{event['user']}"
    return "  ".join([when, who, event["thread"] or "-", event["event"], event["tool"] or "-", details])
