"""One evaluation, from the expectations file to the verdict on disk."""

from pathlib import Path

from fumehood.evaluation.expectations import load_suite
from fumehood.evaluation.grading import hash_inputs, run_grader
from fumehood.evaluation.junit import JUNIT, junit_xml
from fumehood.outputs import find_run
from fumehood.settings import Settings
from fumehood_core.evaluation import VERDICT, GradingJob, Rules, Verdict
from fumehood_core.folders import Folder
from fumehood_core.output import OutputFolder


def evaluate(
    settings: Settings,
    output: OutputFolder,
    expectations: Path,
    report: Path,
    rules: Rules,
    *,
    input_folder: Path | None = None,
    compare: str | None = None,
) -> Verdict:
    report.mkdir(parents=True, exist_ok=True)
    with Folder(report) as files:
        # If this evaluation cannot run, an older pass must not stand in for it.
        files.remove(VERDICT)
        files.remove(JUNIT)
        suite, summary = load_suite(expectations), output.summary()
        input_folder = input_folder or (Path(summary.input) if summary else None)
        job = GradingJob(
            suite=suite,
            rules=rules,
            input_hashes=hash_inputs(input_folder, suite.expectations) if input_folder else {},
            compare=find_run(output, compare) if compare is not None else None,
        )
        written = run_grader(settings, job, output.path)
        verdict = Verdict.model_validate_json(written)
        files.write(VERDICT, written)
        files.write(JUNIT, junit_xml(verdict))
    return verdict
