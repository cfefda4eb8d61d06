"""`python -m fumehood_eval OUTPUT`: a GradingJob on standard input, its Verdict on standard output."""

import gc
import sys

from fumehood_core.errors import SetupError
from fumehood_core.evaluation import GradingJob
from fumehood_core.output import OutputFolder
from fumehood_eval.suite import grade_suite


def main() -> int:
    gc.disable()  # everything made here lives until the end, so collecting only costs time
    job = GradingJob.model_validate_json(sys.stdin.buffer.read())
    try:
        with OutputFolder(sys.argv[1]) as output:
            verdict = grade_suite(job, output)
    except (SetupError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    sys.stdout.buffer.write(verdict.model_dump_json().encode() + b"\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
