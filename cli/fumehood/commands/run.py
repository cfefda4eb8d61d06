"""`fumehood run`."""

from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from fumehood.running.events import Outcome
    from fumehood.running.request import Request
    from fumehood.running.watching import Listener
    from fumehood.settings import Settings
    from fumehood_core.plan import Notice, Progress


@click.command()
@click.argument("input", required=False)
@click.option("--output", metavar="DIR", help="Where the records go.  [default: output]")
@click.option("--pipeline", metavar="FILE", help="The specialists.  [default: agent/pipeline.yaml]")
@click.option("--extract", metavar="FIELDS", help='Read these fields: "vendor, total:number, date:date".')
@click.option("--model", metavar="NAME", help="A model of gateway/config.yaml.  [default: AGENT_MODEL]")
@click.option("--key", metavar="NAME", help="A key of gateway/agents.yaml.  [default: pipeline]")
@click.option("--item", "items", metavar="ID", multiple=True, help="Only this file or subfolder. Repeatable.")
@click.option("--limit", type=int, metavar="N", help="Pay for at most N new items.")
@click.option("--budget", type=float, metavar="USD", help="Spend at most this much.")
@click.option("--concurrency", type=int, metavar="N", help="Model calls at once.  [default: adapts]")
@click.option("--keep-text", is_flag=True, help="Save the extracted text in the output.")
@click.option("--index", is_flag=True, help="Also bring the search index up to date.")
@click.option("--tenant", metavar="NAME", help="Use this tenant's folders and index.")
@click.option("--dry-run", is_flag=True, help="Count the new items and estimate their cost.")
@click.option("--refresh", is_flag=True, help="Ignore the memory.")
@click.option("--distributed", is_flag=True, help="Give the work to `fumehood worker`s.")
@click.option("--watch", is_flag=True, help="Go on as files arrive, until Ctrl-C.")
@click.pass_context
def command(context: click.Context, /, watch: bool, tenant: str | None, **flags: Any) -> None:
    """Process a folder: a record for every file.

    INPUT is the lab's input/items unless given.
    """
    from functools import partial

    from fumehood.main import INTERRUPTED
    from fumehood.running.request import Request
    from fumehood.settings import load_settings
    from fumehood_core.errors import SetupError

    settings, request = load_settings(tenant=tenant), Request(**flags)
    if watch:
        from fumehood.running import watching

        outcome = watching.watch(settings, request, partial(_run_once, settings))
    else:
        outcome = _run_once(settings, request)
    if outcome.stopped:
        raise SetupError(outcome.stopped)
    if outcome.interrupted:
        context.exit(INTERRUPTED)
    if outcome.done and (outcome.done.failed or not outcome.done.summary.complete):
        context.exit(1)


def _run_once(settings: "Settings", request: "Request", listen: "Listener" = lambda event: None) -> "Outcome":
    from contextlib import closing

    from fumehood.running.agent import run_agent
    from fumehood.running.progress import Display
    from fumehood_core.terminal import inert

    def show(event: "Progress | Notice") -> None:
        listen(event)
        display.show(event)

    indexing = None
    if request.index:
        from fumehood.assisting.indexing.beside_a_run import BesideARun

        indexing = BesideARun(settings)
    beside = indexing.gathering if indexing else None
    with closing(Display()) as display, run_agent(settings, request, show, beside) as outcome:
        from fumehood.running.summary import summary_lines
        from fumehood.wording import warn_of_mock

        display.close()
        lines = []
        if outcome.estimate:
            from fumehood.running.estimate import estimate_lines

            lines = estimate_lines(outcome.plan, outcome.estimate, outcome.services.gateway_address)
        elif outcome.done:
            lines = summary_lines(outcome.done.summary, outcome.output, settings.get("LANGFUSE_BASE_URL"))
        for line in lines:
            click.echo(inert(line))
        if indexing:
            indexing.finish(outcome)

    if outcome.done and outcome.done.summary.mock:
        warn_of_mock()
    return outcome
