"""What the suites for pipelines and for assistants both tell the user."""

from collections.abc import Iterable
from pathlib import Path

import click
from pydantic import BaseModel

from fumehood_core.folders import Folder
from fumehood_core.terminal import inert

DISOBEDIENT = "The model is the mock, which follows orders only with MOCK_OBEY=true."


def report_findings(findings: BaseModel, lines: Iterable[str], path: Path) -> None:
    with Folder(path.parent) as folder:
        folder.write(path.name, findings.model_dump_json(indent=2).encode() + b"\n")
    for line in lines:
        click.echo(inert(line))
    click.echo(inert(f"Wrote {path}"), err=True)
