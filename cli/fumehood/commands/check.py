"""`fumehood check`."""

import click

COLOURS = {"ok": "green", "fail": "red", "skip": "yellow"}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print every probe, with its detail, as JSON.")
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Prove the boundary on this machine, from inside each zone's box."""
    import json
    from collections import Counter
    from dataclasses import asdict

    from fumehood.check import check
    from fumehood.settings import load_settings
    from fumehood_core.terminal import inert

    settings = load_settings()
    click.echo(f"Checking the boundary (MODE={settings.mode}, RUNTIME={settings.runtime})", err=True)
    probes = check(settings)
    counts = Counter(probe.status for probe in probes)
    if as_json:
        click.echo(json.dumps({"probes": [asdict(probe) for probe in probes]}, indent=2))
    else:
        for probe in probes:
            click.echo(f"{click.style(f'{probe.status:<4}', fg=COLOURS[probe.status])}  {inert(probe.name)}")
            if probe.status != "ok":
                click.echo(f"      {inert(probe.detail)}")
        click.echo(f"\n{counts['ok']} ok, {counts['fail']} failed, {counts['skip']} skipped")
    if counts["fail"]:
        context.exit(1)
