"""`fumehood connect`."""

from typing import Any

import click


@click.command()
@click.option(
    "--provider",
    type=click.Choice(["openai", "anthropic", "ollama", "other"], case_sensitive=False),
    help="`other` is any OpenAI-compatible endpoint, and --base-url implies it.",
)
@click.option("--base-url", metavar="URL", help="Such as http://localhost:8080/v1.")
@click.option("--model", metavar="NAME", help="The provider's name for the model.")
@click.option("--api-key", metavar="KEY", help="Other users can see a flag: the prompt is safer.")
@click.option("--input-price", metavar="USD", help="Per million tokens; 0 if free.")
@click.option("--output-price", metavar="USD", help="Per million tokens; 0 if free.")
def command(**flags: Any) -> None:
    """Set up a real model, try it, and make it the default.

    Asks for whatever the flags leave out. Saves nothing unless the trial call works.
    """
    import os

    from fumehood.connecting.questions import Questions
    from fumehood.connecting.trial import try_model
    from fumehood.settings import load_settings
    from fumehood_core.terminal import inert

    settings = load_settings()
    values = Questions(settings, **flags).ask()
    click.echo("Making a trial call...", err=True)
    cost = try_model(settings, values)
    settings.save(values)
    name = values["AGENT_MODEL"]
    click.echo(inert(f"It works: the trial cost ${cost}. `{name}` is now the default model."))
    click.echo(inert(f"Saved in {settings.lab.env_file}."))
    if stale := [variable for variable, value in values.items() if os.environ.get(variable, value) != value]:
        click.secho(
            f"Your environment overrides that file. Run: unset {' '.join(stale)}", err=True, fg="yellow"
        )
