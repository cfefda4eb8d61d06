"""`fumehood search`."""

from typing import TYPE_CHECKING, Any

import click

from fumehood.options import kind_option, where_option

if TYPE_CHECKING:
    from fumehood_core.assistant.searching import Hit


@click.command()
@click.argument("query", nargs=-1)
@click.option(
    "-n", "--limit", type=click.IntRange(1, 100), default=10, show_default=True, help="Passages to show."
)
@kind_option
@where_option
@click.option(
    "--by",
    type=click.Choice(["both", "words", "meaning"], case_sensitive=False),
    default="both",
    show_default=True,
    help="What to match. `words` calls no model.",
)
@click.option("--rewrite", is_flag=True, help="Also search for a model's rewordings.")
@click.option("--rerank", is_flag=True, help="Have a model put the best 20 in order.")
@click.option("--model", metavar="NAME", help="The model for those two.  [default: ASSISTANT_MODEL]")
@click.option("--tenant", metavar="NAME", help="Search this tenant's index.")
@click.option("--json", "as_json", is_flag=True, help="Print a list of {id, page, text, score}.")
def command(
    query: tuple[str, ...],
    kinds: tuple[str, ...],
    where: tuple[str, ...],
    model: str | None,
    tenant: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Find passages in the indexed files, by their words and their meaning."""
    import asyncio
    import json

    from fumehood.assisting.indexing.asking import conditions_of, open_index
    from fumehood.assisting.plan import make_plan
    from fumehood.assisting.session import operator
    from fumehood.settings import load_settings
    from fumehood.wording import warn_of_mock
    from fumehood_core.assistant.searching import LONGEST_QUERY, Query, Search
    from fumehood_core.errors import SetupError
    from fumehood_core.strings import encodable

    text = encodable(" ".join(query)).strip()
    if not 0 < len(text) <= LONGEST_QUERY:
        raise SetupError(f'Give a query of up to {LONGEST_QUERY:,} characters: fumehood search "late fees".')
    asked = Query(text=text, where=conditions_of(kinds, where), **options)
    settings = load_settings(tenant=tenant, assistant_model=model)
    plan = make_plan(settings)

    async def search() -> "list[Hit]":
        async with open_index(settings, plan) as zone:
            return await zone.call(Search(caller=operator(settings), query=asked))

    hits = asyncio.run(search())
    if as_json:
        click.echo(json.dumps([hit.model_dump(exclude_defaults=True) for hit in hits], indent=2))
    elif hits:
        click.echo("\n\n".join(map(_shown, hits)))
    else:
        click.echo("Nothing matches.", err=True)
    if plan.model.mock and (asked.rewrite or asked.rerank):
        warn_of_mock()


def _shown(hit: "Hit") -> str:
    from fumehood_core.strings import first_few
    from fumehood_core.terminal import inert

    page = "" if hit.page is None else f", page {hit.page}"
    copies = f"  also in {first_few(hit.also_in, 3)}" if hit.also_in else ""
    lines = [f"    {line}" for line in inert(hit.text, keep="\n\t").split("\n") if line.strip()]
    return "\n".join([click.style(inert(f"{hit.id}{page}  ({hit.score:.2f}){copies}"), bold=True), *lines])
