"""`fumehood ask`."""

from typing import Any

import click

from fumehood.options import kind_option, where_option


@click.command()
@click.argument("question", nargs=-1)
@click.option(
    "--files", is_flag=True, help="Answer from the indexed files, with citations that code has checked."
)
@click.option(
    "--model",
    metavar="NAME",
    help="A model of gateway/config.yaml.  [default: AGENT_MODEL; with --files, ASSISTANT_MODEL]",
)
@click.option(
    "--key", metavar="NAME", help="A key of gateway/agents.yaml.  [default: cli; with --files, assistant]"
)
@kind_option
@where_option
@click.option("--tenant", metavar="NAME", help="Ask this tenant's files.  [default: default]")
@click.option(
    "--json", "as_json", is_flag=True, help="Print the answer, its citations and its table as JSON."
)
def command(
    question: tuple[str, ...], files: bool, model: str | None, key: str | None, **of_files: Any
) -> None:
    """Ask the model one question, or with --files, ask your files."""
    from fumehood_core.errors import SetupError
    from fumehood_core.strings import encodable

    text = encodable(" ".join(question)).strip()
    if not text:
        raise SetupError('Give a question: fumehood ask "What is a fume hood?", or make ask Q="...".')
    if files:
        _ask_files(text, model, key, **of_files)
    elif any(of_files.values()):
        raise SetupError("--kind, --where, --tenant and --json need --files.")
    else:
        _ask_model(text, model, key or "cli")


def _ask_files(
    text: str,
    model: str | None,
    key: str | None,
    *,
    kinds: tuple[str, ...],
    where: tuple[str, ...],
    tenant: str | None,
    as_json: bool,
) -> None:
    import asyncio
    import json

    from fumehood.assisting.answers import answer_lines, ask_files
    from fumehood.assisting.indexing.asking import conditions_of
    from fumehood.assisting.plan import make_plan
    from fumehood.settings import load_settings
    from fumehood.wording import warn_of_mock
    from fumehood_core.assistant.answering import Question
    from fumehood_core.assistant.searching import LONGEST_QUERY
    from fumehood_core.errors import SetupError

    if len(text) > LONGEST_QUERY:
        raise SetupError(f"The question has {len(text):,} characters. Shorten it to {LONGEST_QUERY:,}.")
    question = Question(text=text, where=conditions_of(kinds, where))
    settings = load_settings(tenant=tenant, assistant_model=model, assistant_key=key)
    plan = make_plan(settings)
    answer = asyncio.run(ask_files(settings, plan, question))
    click.echo(
        json.dumps(answer.model_dump(mode="json"), indent=2) if as_json else "\n".join(answer_lines(answer))
    )
    if plan.model.mock:
        warn_of_mock()
    if answer.outcome == "unverified":
        raise click.exceptions.Exit(1)


def _ask_model(text: str, model: str | None, key: str) -> None:
    from fumehood.config.keys import load_keys
    from fumehood.config.models import load_models
    from fumehood.running.assignments import DEFAULT_MODEL
    from fumehood.runtimes import open_runtime
    from fumehood.settings import load_settings
    from fumehood.wording import warn_of_mock

    settings = load_settings()
    models, payer = load_models(settings), load_keys(settings)[key]
    name = payer.resolve(model or settings.get("AGENT_MODEL") or DEFAULT_MODEL)
    models.require(name)
    with open_runtime(settings).services() as services:
        _stream(services.gateway_address, payer.secret, name, text)
    if models.is_mock(name):
        warn_of_mock()


def _stream(address: str, secret: str, model: str, question: str) -> None:
    import openai

    from fumehood.gateway_client import open_client, reason_for
    from fumehood_core.errors import SetupError
    from fumehood_core.terminal import inert

    messages: Any = [{"role": "user", "content": question}]
    finish_reason, spoke = None, False
    try:
        with open_client(address, secret) as client:
            chunks = client.chat.completions.create(model=model, messages=messages, stream=True)
            for choice in (choice for chunk in chunks for choice in chunk.choices):
                click.echo(inert(choice.delta.content or "", keep="\n\t"), nl=False)
                finish_reason = choice.finish_reason or finish_reason
                spoke |= bool(choice.delta.content)
            if not spoke and finish_reason != "length":  # as from a server that ignores `stream`
                for whole in client.chat.completions.create(model=model, messages=messages).choices:
                    click.echo(inert(whole.message.content or "", keep="\n\t"), nl=False)
                    finish_reason = whole.finish_reason
    except openai.APIError as error:
        raise SetupError(reason_for(error)) from error
    click.echo()
    if finish_reason == "length":
        click.echo("The answer was cut off at the cap on output tokens.", err=True)
