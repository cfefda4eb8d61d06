"""Carries out the order in the folder that is named."""

import json
import sys
from pathlib import Path

from fumehood_core.assistant.work_orders import ORDER, Limits
from fumehood_workbench.bench import Bench
from fumehood_workbench.tools import RUN_PROGRAMS, use
from fumehood_workbench.warden import supervise

folder = Path(sys.argv[1])
tool, arguments, limits, quiet = json.loads((folder / ORDER).read_bytes())
bench = Bench(folder, Limits(*limits), runs_programs=tool in RUN_PROGRAMS)
sys.exit(supervise(bench, lambda: use(bench, tool, arguments, quiet)))
