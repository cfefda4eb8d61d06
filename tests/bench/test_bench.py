import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True)


@pytest.mark.slow
def test_every_row_is_measured_at_a_tiny_size(tmp_path):
    saved = tmp_path / "bench.json"
    done = python("-m", "bench", "--quick", "--no-peers", "--no-cold", "--repeats=1", f"--save={saved}")
    assert done.returncode == 0, done.stderr
    cases = {case: samples[0] for case, samples in json.loads(saved.read_text())["cases"].items()}
    assert cases["invoices"]["model_calls"] == cases["invoices"]["items"] == 20
    assert cases["large"]["model_calls"] == 1
    assert cases["mixed"]["cpu_seconds"].keys() >= {"host", "agent", "gateway", "sandbox", "postgres"}
    assert "| mixed with templates | more model calls than for a tenth of the files |" in done.stdout


@pytest.mark.slow
def test_a_tool_that_answers_wrongly_gets_no_figure():
    done = python("-c", "from bench import files; files.require_invoice_facts('A peer', {}, 1)")
    assert "Failed: A peer gave None for 000000.txt" in done.stderr
