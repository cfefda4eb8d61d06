"""`fumehood ask`."""

import click


@click.command()
@click.argument("question", nargs=-1)
@click.option("--model", metavar="NAME", help="A model of gateway/config.yaml.  [default: AGENT_MODEL]")
@click.option("--key", metavar="NAME", default="cli", show_default=True, help="A key of gateway/agents.yaml.")
def command(question: tuple[str, ...], model: str | None, key: str) -> None:
    """Ask the model one question."""
    from fumehood.config.keys import load_keys
    from fumehood.config.models import load_models
    from fumehood.running.assignments import DEFAULT_MODEL
    from fumehood.running.summary import MOCK_WARNING
    from fumehood.runtimes import open_runtime
    from fumehood.settings import load_settings
    from fumehood_core.errors import SetupError

    if not (text := " ".join(question).strip()):
        raise SetupError('Give a question: fumehood ask "What is a fume hood?", or make ask Q="...".')
    settings = load_settings()
    models, payer = load_models(settings), load_keys(settings)[key]
    name = payer.resolve(model or settings.get("AGENT_MODEL") or DEFAULT_MODEL)
    models.require(name)
    with open_runtime(settings).services() as services:
        _stream(services.gateway_address, payer.secret, name, text)
    if models.is_mock(name):
        click.secho(MOCK_WARNING, err=True, fg="yellow")


def _stream(address: str, secret: str, model: str, question: str) -> None:
    import openai

    from fumehood.gateway_client import open_client, reason_for
    from fumehood_core.errors import SetupError
    from fumehood_core.terminal import inert

    finish_reason = None
    try:
        with open_client(address, secret) as client:
            text = question.encode(errors="replace").decode()  # an argument may not be UTF-8
            chunks = client.chat.completions.create(
                model=model, messages=[{"role": "user", "content": text}], stream=True
            )
            for choice in (choice for chunk in chunks for choice in chunk.choices):
                click.echo(inert(choice.delta.content or "", keep="\n\t"), nl=False)
                finish_reason = choice.finish_reason or finish_reason
    except openai.APIError as error:
        raise SetupError(reason_for(error)) from error
    click.echo()
    if finish_reason == "length":
        click.echo("The answer was cut off at the cap on output tokens.", err=True)
