"""`fumehood new`."""

import click


@click.command()
@click.argument("what", type=click.Choice(["specialist", "assistant", "tool"], case_sensitive=False))
@click.argument("name")
@click.option("--sandbox", is_flag=True, help="Make a tool for a blind specialist, and not for an assistant.")
def command(what: str, name: str, sandbox: bool) -> None:
    """Write a starting point that runs as it is.

    A specialist gets a pipeline of its own, agent/NAME.yaml. An assistant is added to
    assistant/assistants.yaml. A tool is a plugin in plugins/NAME. Nothing is overwritten.
    """
    import re

    from fumehood.settings import load_settings
    from fumehood.starters.writing import new_assistant, new_specialist, new_tool
    from fumehood_core.plugins.entries import NAME
    from fumehood_core.terminal import inert

    name = name.strip().lower().replace("-", "_")
    if not re.fullmatch(NAME, name):
        raise click.UsageError("NAME is up to 48 letters, digits and `_`, and begins with a letter.")
    if name in ("null", "true", "false"):
        raise click.UsageError(f"YAML would not read {name} as a name. Choose another.")
    if sandbox and what != "tool":
        raise click.UsageError("--sandbox is for a tool.")
    lab = load_settings().lab
    if what == "tool":
        lines = new_tool(lab, name, sandbox=sandbox)
    else:
        lines = new_specialist(lab, name) if what == "specialist" else new_assistant(lab, name)
    for line in lines:
        click.echo(inert(line))
