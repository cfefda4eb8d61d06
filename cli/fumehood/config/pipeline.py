"""Reads a pipeline, or makes one from `--extract`."""

from pathlib import Path

from pydantic import ValidationError

from fumehood.config.yaml_file import load_yaml
from fumehood.lab import PIPELINE, Lab
from fumehood_core.errors import SetupError
from fumehood_core.fields import parse_extract
from fumehood_core.kinds import KINDS_WITH_TEXT
from fumehood_core.pipeline import Pipeline, Reader

EXTRACT_PROMPT = "Extract these fields from the document."


def pipeline_path(lab: Lab, named: Path | str | None) -> Path:
    return Path(named) if named else lab.file(PIPELINE)


def load_pipeline(path: Path, extract: str | None = None) -> Pipeline:
    """With `extract`, one reader stands in for the file's specialists. Its limits and exclusions stay."""
    pipeline = load_yaml(path, Pipeline)
    if extract is None:
        return pipeline
    try:
        fields = parse_extract(extract)
        reader = Reader(type="reader", kinds=list(KINDS_WITH_TEXT), prompt=EXTRACT_PROMPT, fields=fields)
    except ValidationError as error:
        raise SetupError(f"--extract: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from error
    return pipeline.model_copy(update={"specialists": {"extract": reader}})
