"""`fumehood memories`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from fumehood.confirming import confirm_deletion, yes_option

if TYPE_CHECKING:
    from fumehood_core.assistant.callers import Caller
    from fumehood_core.assistant.channel import Channel
    from fumehood_core.assistant.remembering import Recollection


@click.command()
@click.argument("action", type=click.Choice(["list", "erase"]), default="list")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--user", metavar="NAME", help="Whose memories.  [default: those of `fumehood chat`]")
@click.option("--tenant", metavar="NAME", help="The user's tenant.  [default: default]")
@click.option("--json", "as_json", is_flag=True, help="Print the list as JSON.")
@yes_option
def command(
    action: str, ids: tuple[str, ...], user: str | None, tenant: str | None, as_json: bool, yes: bool
) -> None:
    """List or erase what the assistants remember of a user.

    With no ID, `erase` asks, and then erases all of that user's memories.
    """
    import asyncio

    from fumehood.assisting.plan import make_plan
    from fumehood.assisting.session import open_assistant, open_host, operator
    from fumehood.config.users import user_name
    from fumehood.settings import load_settings
    from fumehood_core.assistant.remembering import ListMemories
    from fumehood_core.errors import SetupError

    if ids and action == "list":
        raise SetupError("`list` takes no ID. To see another user's memories, give --user NAME.")
    settings = load_settings(tenant=tenant)
    caller = operator(settings)
    if user is not None:
        caller = caller.model_copy(update={"name": user_name(user)})
    plan = make_plan(settings)

    async def act() -> None:
        with open_host(settings) as host:
            async with open_assistant(host, plan) as zone:
                memories = await zone.call(ListMemories(caller=caller))
                if action == "erase":
                    await _erase(zone, caller, memories, ids, yes)
                else:
                    _show(caller, memories, as_json)

    asyncio.run(act())


def _show(caller: "Caller", memories: "list[Recollection]", as_json: bool) -> None:
    import json
    import textwrap

    from fumehood_core.terminal import inert

    if as_json:
        click.echo(json.dumps([memory.model_dump(mode="json") for memory in memories], indent=2))
        return
    if not memories:
        click.echo(f"Nothing is remembered of {_whose(caller)}.", err=True)
    for memory in memories:
        mark = "  untrusted" if memory.untrusted else ""
        click.secho(
            inert(f"{memory.id}  {memory.created.astimezone():%Y-%m-%d %H:%M}  {memory.form}{mark}"),
            bold=True,
        )
        click.echo(textwrap.indent(inert(memory.text, keep="\n"), "    "))


async def _erase(
    zone: "Channel", caller: "Caller", memories: "list[Recollection]", ids: Sequence[str], yes: bool
) -> None:
    from fumehood_core.assistant.remembering import EraseMemories
    from fumehood_core.errors import SetupError

    wanted = {memory_id.strip().lower() for memory_id in ids}
    if unknown := wanted - {memory.id for memory in memories}:
        raise SetupError(
            f"No memory of {_whose(caller)} has the ID {min(unknown)!r}, so nothing was erased. "
            "`fumehood memories` lists the IDs."
        )
    if memories and not ids:
        click.echo(f"This erases every memory of {_whose(caller)}: {len(memories):,} in all.", err=True)
        confirm_deletion(yes)
    erased = await zone.call(EraseMemories(caller=caller, ids=list(wanted) if ids else None))
    click.echo(f"Erased {erased:,} {'memory' if erased == 1 else 'memories'} of {_whose(caller)}.")


def _whose(caller: "Caller") -> str:
    return f"{caller.name} (tenant {caller.tenant})"
