"""`fumehood validate`."""

import click


@click.command()
@click.argument("pipeline", required=False)
@click.option("--pipeline", "named", metavar="FILE", help="The same, spelt as for `run`.")
@click.option("--schema", is_flag=True, help="Print the pipeline's JSON Schema instead.")
def command(pipeline: str | None, named: str | None, schema: bool) -> None:
    """Check the settings and the YAML files, naming file, line and fix.

    PIPELINE is the lab's agent/pipeline.yaml unless given.
    """
    from fumehood.config.pipeline import pipeline_path
    from fumehood.config.validation import pipeline_schema, validate_lab
    from fumehood.settings import load_settings
    from fumehood_core.terminal import inert

    if schema:
        click.echo(pipeline_schema(), nl=False)
        return
    settings = load_settings()
    for line in validate_lab(settings, pipeline_path(settings.lab, pipeline or named)):
        click.echo(inert(line))
