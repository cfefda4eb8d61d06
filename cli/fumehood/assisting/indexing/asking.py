"""What the commands that read the index share."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import click

from fumehood.assisting.indexing.notes import read_note, require_index
from fumehood.assisting.indexing.updating import freshen
from fumehood.assisting.session import open_assistant, open_host
from fumehood.running.last_request import last_folders
from fumehood.settings import Settings
from fumehood_core.assistant.channel import Channel
from fumehood_core.assistant.conditions import Condition, parse_condition
from fumehood_core.assistant.plan import AssistantPlan
from fumehood_core.plugins.catalogue import kinds as installed_kinds
from fumehood_core.terminal import inert

MOCK_EMBEDDING = (
    "The embedding model is the mock, a fake that matches words and knows no meaning. "
    "For a real one, set EMBEDDING_MODEL: see docs/search.md."
)


def conditions_of(kinds: Sequence[str], where: Sequence[str]) -> list[Condition]:
    """From what was typed after --kind and --where."""
    named = [kind.strip().lower() for typed in kinds for kind in typed.split(",")]
    for unknown in sorted(set(named) - set(installed_kinds())):
        # The index may hold a kind whose plugin has gone.
        click.echo(f"No kind {unknown!r} is installed. There are: {', '.join(installed_kinds())}.", err=True)
    of_kind = [Condition(field="item.kind", op="in", value=[*named])] if named else []
    return [*of_kind, *map(parse_condition, where)]


@asynccontextmanager
async def open_index(settings: Settings, plan: AssistantPlan) -> AsyncIterator[Channel]:
    """The assistant zone, on an index that is up to date."""
    require_index(settings)
    with open_host(settings) as host:
        await freshen(host, settings)
        note, last = read_note(settings), last_folders(settings.lab)
        if note and last and (source := note.folders(settings.lab).input) != last.input:
            click.echo(inert(f"The index is of {source}, and the last run of {last.input}."), err=True)
        async with open_assistant(host, plan) as zone:
            yield zone
    if plan.embedding.mock:
        click.secho(MOCK_EMBEDDING, err=True, fg="yellow")
