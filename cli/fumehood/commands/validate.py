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
    from fumehood.config.validation import validate_lab
    from fumehood.config.yaml_file import editor_schema
    from fumehood.settings import load_settings
    from fumehood_core.pipeline import Pipeline
    from fumehood_core.terminal import inert

    if schema:
        click.echo(editor_schema(Pipeline), nl=False)
        return
    settings = load_settings()
    for line in validate_lab(settings, pipeline_path(settings.lab, pipeline or named)):
        click.echo(inert(line))
