import json

import pytest

from fumehood.evaluation.expectations import load_suite
from fumehood.evaluation.grading import hash_inputs
from fumehood_core.evaluation import GradingJob, Rules
from fumehood_core.output import OutputFolder
from fumehood_eval.suite import grade_suite


@pytest.fixture
def grade(tmp_path):
    """Grades the run in tmp_path, in this process. A dict is saved as JSON; text or bytes, as CSV."""

    def grade(expectations, compare=None, **rules):
        path = tmp_path / ("expected.json" if isinstance(expectations, dict) else "expected.csv")
        content = json.dumps(expectations) if isinstance(expectations, dict) else expectations
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        suite = load_suite(path)
        hashes = hash_inputs(tmp_path / "input", suite.expectations)
        job = GradingJob(suite=suite, rules=Rules(**rules), input_hashes=hashes, compare=compare)
        with OutputFolder(tmp_path / "output") as output:
            return grade_suite(job, output)

    return grade
