"""Reads a pipeline, or makes one from `--extract`."""

from pathlib import Path

from pydantic import ValidationError

from fumehood.config.yaml_file import load_yaml
from fumehood.lab import PIPELINE, Lab
from fumehood_core.errors import SetupError
from fumehood_core.fields import parse_extract
from fumehood_core.pipeline import Pipeline, Reader
from fumehood_core.plugins.catalogue import kinds, kinds_with_text

EXTRACT_PROMPT = "Extract these fields from the document."


def pipeline_path(lab: Lab, named: Path | str | None) -> Path:
    return Path(named) if named else lab.file(PIPELINE)


def load_pipeline(path: Path, extract: str | None = None) -> Pipeline:
    """With `extract`, one reader stands in for the file's specialists. Its limits and exclusions stay."""
    pipeline = load_yaml(path, Pipeline)
    if extract is None:
        return _with_refinements(pipeline)
    try:
        fields = parse_extract(extract)
        reader = Reader(type="reader", kinds=kinds_with_text(), prompt=EXTRACT_PROMPT, fields=fields)
    except ValidationError as error:
        raise SetupError(f"--extract: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from error
    return pipeline.model_copy(update={"specialists": {"extract": reader}})


def _with_refinements(pipeline: Pipeline) -> Pipeline:
    """A plugin's kind that no specialist names goes where its files went before the plugin came."""
    named = {kind for specialist in pipeline.specialists.values() for kind in specialist.kinds}
    specialists = {}
    for name, specialist in pipeline.specialists.items():
        more = [
            kind for kind, each in kinds().items() if each.refines in specialist.kinds and kind not in named
        ]
        specialists[name] = specialist.model_copy(update={"kinds": [*specialist.kinds, *more]})
    return pipeline.model_copy(update={"specialists": specialists})
