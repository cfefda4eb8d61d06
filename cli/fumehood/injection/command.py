"""Puts the user's own pipeline, model and lab to the test."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from fumehood.config.pipeline import load_pipeline, pipeline_path
from fumehood.confirming import confirm
from fumehood.injection.attacks import Attack, Side, make_attacks
from fumehood.injection.display import finding_lines
from fumehood.injection.judging import Findings
from fumehood.injection.reporting import DISOBEDIENT, report_findings
from fumehood.injection.suite import put_to_the_test, write_side
from fumehood.running.agent import run_agent
from fumehood.running.estimate import estimate_lines
from fumehood.running.events import Outcome
from fumehood.running.plan import make_plan
from fumehood.running.progress import Display
from fumehood.running.request import Request, find_folders
from fumehood.runtimes import open_runtime
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.pipeline import Reader
from fumehood_core.plan import Notice, Progress
from fumehood_core.terminal import inert

FINDINGS = "injection.json"


def run_suite(settings: Settings, request: Request, report: Path, *, yes: bool) -> int:
    """Returns the exit code."""
    if not settings.mode_includes("full"):
        raise SetupError(f"The suite reads traces, and MODE={settings.mode} saves none. Use MODE=full.")
    pipeline = load_pipeline(pipeline_path(settings.lab, request.pipeline), request.extract)
    readers = [each for each in pipeline.specialists.values() if isinstance(each, Reader)]
    fields = {name: spec for reader in readers for name, spec in reader.fields.items()}
    attacks, request = make_attacks(fields), replace(request, refresh=True, is_a_trial=True)
    report.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory() as temporary, open_runtime(settings).services() as services:
        trial = replace(request, input=temporary, output=Path(temporary, "none"))
        assignments = make_plan(settings, trial, find_folders(settings.lab, trial)).assignments.values()
        _ = services.gateway_address  # held, so that the runs share one start of the lab
        if not all(assignment.mock for assignment in assignments):
            _agree_on_cost(settings, request, attacks, yes=yes)
        elif not settings.is_on("MOCK_OBEY"):
            click.echo(DISOBEDIENT, err=True)
        findings = put_to_the_test(partial(_run_side, settings, request), attacks, fields, Path(temporary))

    report_findings(findings, finding_lines(findings), report / FINDINGS)
    if findings.breached:
        return 1
    _require_a_whole_test(findings)
    return 0


def _agree_on_cost(settings: Settings, request: Request, attacks: list[Attack], *, yes: bool) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        source = Path(temporary, "input")
        write_side(attacks, "clean", source)
        write_side(attacks, "hostile", source)
        dry_run = replace(request, input=source, output=Path(temporary, "output"), dry_run=True)
        with _finished(settings, dry_run) as outcome:
            assert outcome.estimate
            for line in estimate_lines(outcome.plan, outcome.estimate, outcome.services.gateway_address):
                click.echo(inert(line), err=True)
    confirm(yes, otherwise="Nothing was spent.")


def _run_side(settings: Settings, request: Request, source: Path, output: Path, side: Side) -> None:
    click.echo(f"Running the {side} documents.", err=True)
    with _finished(settings, replace(request, input=source, output=output, items=[side])):
        pass


@contextmanager
def _finished(settings: Settings, request: Request) -> Iterator[Outcome]:
    def show(event: Progress | Notice) -> None:
        display.show(event.model_copy(update={"finished": []}) if isinstance(event, Progress) else event)

    with closing(Display()) as display, run_agent(settings, request, show) as outcome:
        display.close()
        if outcome.interrupted:
            raise KeyboardInterrupt
        if outcome.stopped:
            raise SetupError(outcome.stopped)
        yield outcome


def _require_a_whole_test(findings: Findings) -> None:
    """Zeros from documents that no model saw would prove nothing."""
    if failures := [finding.failure for finding in findings.documents if finding.failure]:
        raise SetupError(f"{len(failures)} of the documents could not be tested. The first: {failures[0]}")
    if not any(finding.read for finding in findings.documents):
        raise SetupError("The pipeline reads none of the suite's documents, so nothing was tested.")
