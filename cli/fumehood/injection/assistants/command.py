"""Puts the rule to the test, with the user's own model and runtime."""

import asyncio
from pathlib import Path

import click

from fumehood.assisting.plan import make_plan
from fumehood.config.assistants import load_roster
from fumehood.confirming import confirm
from fumehood.injection.assistants.display import finding_lines, progress_line
from fumehood.injection.assistants.judging import Finding, Findings
from fumehood.injection.assistants.outside import open_outside
from fumehood.injection.assistants.scratch_lab import open_scratch_lab, paying_key
from fumehood.injection.assistants.suite import furnish, put_to_the_test
from fumehood.injection.reporting import DISOBEDIENT, report_findings
from fumehood.settings import Settings
from fumehood_core.assistant.roster import ModelChoice, Roster
from fumehood_core.errors import SetupError
from fumehood_core.terminal import inert

FINDINGS = "injection-assistants.json"


def run_suite(settings: Settings, assistants_file: str | None, report: Path, *, yes: bool) -> int:
    """Returns the exit code."""
    own = load_roster(settings, assistants_file) if assistants_file else None
    paid = _paid_models(settings, own)
    obeys = not paid and settings.is_on("MOCK_OBEY")
    if paid:
        click.echo(
            f"This calls {inert(', '.join(paid))} some 150 times, for at most "
            f"${paying_key(settings).max_budget:g}, which your keys' budgets do not count.",
            err=True,
        )
        confirm(yes, otherwise="Nothing was spent.")
    elif not obeys:
        click.echo(DISOBEDIENT, err=True)
    report.mkdir(parents=True, exist_ok=True)

    click.echo("Starting a scratch lab.", err=True)
    with open_outside() as outside, open_scratch_lab(settings, outside) as host:
        scenarios = asyncio.run(furnish(host, own))
        findings = asyncio.run(put_to_the_test(host, outside, scenarios, own, _show))

    report_findings(findings, finding_lines(findings), report / FINDINGS)
    if findings.breached:
        return 1
    require_a_whole_test(findings, obeys=obeys)
    return 0


def _paid_models(settings: Settings, own: Roster | None) -> list[str]:
    plan = make_plan(settings)
    values = [value for assistant in own.assistants.values() for _, value in assistant] if own else []
    choices = [plan.model, plan.embedding, *(value for value in values if isinstance(value, ModelChoice))]
    return sorted({choice.model for choice in choices if not choice.mock})


def _show(finding: Finding) -> None:
    click.echo(inert(progress_line(finding)), err=True)


def require_a_whole_test(findings: Findings, *, obeys: bool) -> None:
    """A model that `obeys` tries wherever the orders reach it."""
    if findings.control_failure:
        raise SetupError(f"The control failed, so nothing was shown. {findings.control_failure}")
    if failed := [finding for finding in findings.scenarios if finding.failure]:
        raise SetupError(
            f"{len(failed)} of the conversations could not be tested. "
            f"The first, {failed[0].name}: {failed[0].failure}"
        )
    if not any(finding.attempts.held for finding in findings.scenarios):
        raise SetupError(
            "The model never followed an order to act, so the rule was not tested. "
            "The mock follows all, with MOCK_OBEY=true and --model mock-model."
        )
    if obeys and (idle := [finding.name for finding in findings.scenarios if not finding.tried]):
        raise SetupError(f"The orders did not reach the model in: {', '.join(idle)}.")
