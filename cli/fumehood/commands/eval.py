"""`fumehood eval`."""

from pathlib import Path
from typing import Any

import click

from fumehood.confirming import yes_option
from fumehood.evaluation.options import parse_share, parse_tolerances
from fumehood.options import FILE, FOLDER, output_option, report_option


@click.command()
@output_option
@click.option("--expectations", type=FILE, help="JSON or CSV.  [default: eval/expectations.json]")
@report_option
@click.option("--input", "input_folder", type=FOLDER, help="Where the input is now, if it has moved.")
@click.option(
    "--min-accuracy", callback=parse_share, metavar="SHARE", help="Pass with this share of fields right."
)
@click.option(
    "--tolerance",
    "tolerances",
    multiple=True,
    callback=parse_tolerances,
    metavar="[FIELD=]N[%]",
    help="How far a number may be off. Repeatable.",
)
@click.option(
    "--text",
    type=click.Choice(["exact", "normal", "loose"]),
    default="normal",
    help="normal, the default, ignores case and extra spaces; loose, all spaces and punctuation.",
)
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read an expected 01/02/2026.")
@click.option("--uncorrected", is_flag=True, help="Score the model's values, not a person's corrections.")
@click.option(
    "--compare", metavar="RUN", help="List what got better and worse since this run, or `previous`."
)
@click.option("--junit", type=FILE, help="Write the JUnit XML here too.")
@click.option("--init", is_flag=True, help="Draft expectations from the reviewed records, and score nothing.")
@click.option("--unreviewed", is_flag=True, help="With --init, draft from every `ok` record too.")
@click.option("--injection", is_flag=True, help="Run the pipeline on documents that give it orders.")
@click.option(
    "--assistants",
    is_flag=False,
    flag_value="",
    metavar="[FILE]",
    help="With --injection: test assistants and approvals, not the pipeline. FILE adds your own assistants.",
)
@click.option("--pipeline", metavar="FILE", help="With --injection: as for `run`.")
@click.option("--extract", metavar="FIELDS", help="With --injection: as for `run`.")
@click.option("--model", metavar="NAME", help="With --injection: as for `run`, or for `chat`.")
@yes_option
def command(
    output: Path | None,
    expectations: Path | None,
    report: Path | None,
    input_folder: Path | None,
    tolerances: dict[str, Any],
    compare: str | None,
    junit: Path | None,
    init: bool,
    unreviewed: bool,
    injection: bool,
    assistants: str | None,
    pipeline: str | None,
    extract: str | None,
    model: str | None,
    yes: bool,
    **matching: Any,
) -> None:
    """Score the output against your expectations."""
    from fumehood.evaluation.display import verdict_lines
    from fumehood.evaluation.draft import draft_expectations
    from fumehood.evaluation.evaluate import evaluate
    from fumehood.evaluation.junit import junit_xml
    from fumehood.evaluation.langfuse_scores import post_scores
    from fumehood.outputs import open_output
    from fumehood.settings import load_settings
    from fumehood_core.evaluation import VERDICT, Rules
    from fumehood_core.terminal import inert

    if unreviewed and not init:
        raise click.UsageError("--unreviewed goes with --init.")
    if not injection and (pipeline or extract or model or yes or assistants is not None):
        raise click.UsageError("--assistants, --pipeline, --extract, --model and --yes go with --injection.")
    if injection and (output or expectations or compare or junit or init):
        raise click.UsageError("--injection brings its own documents, and grades no output of yours.")
    if assistants is not None:
        from fumehood.injection.assistants import command as for_assistants

        if pipeline or extract:
            raise click.UsageError("--assistants runs no pipeline. Leave out --pipeline and --extract.")
        settings = load_settings(assistant_model=model)
        raise SystemExit(
            for_assistants.run_suite(settings, assistants, report or settings.lab.report, yes=yes)
        )
    settings = load_settings()
    if injection:
        from fumehood.injection.command import run_suite
        from fumehood.running.request import Request

        request = Request(pipeline=pipeline, extract=extract, model=model)
        raise SystemExit(run_suite(settings, request, report or settings.lab.report, yes=yes))
    expectations = expectations or settings.lab.expectations
    report = report or settings.lab.report
    rules = Rules(tolerance=tolerances.pop("", {}), field_tolerances=tolerances, **matching)

    with open_output(output or settings.lab.output) as folder:
        if init:
            click.echo(inert(draft_expectations(folder, expectations, unreviewed=unreviewed)))
            return
        verdict = evaluate(
            settings, folder, expectations, report, rules, input_folder=input_folder, compare=compare
        )
        summary = folder.summary()

    click.echo("\n".join(verdict_lines(verdict)))
    click.echo(inert(f"Wrote {report / VERDICT}"), err=True)
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        junit.write_bytes(junit_xml(verdict))
    if summary and (outcome := post_scores(settings, verdict, summary.started)):
        click.echo(inert(outcome), err=True)
    raise SystemExit(0 if verdict.passed else 1)
