"""Installs fumehood as users do, and runs it away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.lab import clean_environment

CHECKOUT = Path(__file__).parents[2]

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def sh(*argv, **options):
    done = subprocess.run(argv, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def uv():
    return shutil.which("uv", path=f"{os.environ['PATH']}:{CHECKOUT}/.tools/bin") or pytest.skip("needs uv")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_outside_any_lab(uv, tmp_path, source):
    package = f"git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        sh(uv, "build", "--wheel", "--out-dir", tmp_path, CHECKOUT)
        [package] = tmp_path.glob("*.whl")
    sh(uv, "venv", "--python", sys.executable, tmp_path / "venv")
    sh(uv, "pip", "install", "--python", tmp_path / "venv/bin/python", package)

    work, fumehood = tmp_path / "work", tmp_path / "venv/bin/fumehood"
    (work / "files").mkdir(parents=True)
    (work / "files/note.txt").write_text("héllo")
    environment = clean_environment(HOME=tmp_path / "home", PATH="/usr/bin:/bin")
    sh(fumehood, "run", "files", cwd=work, env=environment)
    assert json.loads((work / "output/items/note.txt.json").read_text())["result"]["characters"] == 5
    assert sorted(os.listdir(work)) == ["files", "output"]

    if source == "wheel":
        sh(fumehood, "init", "lab", cwd=work, env=environment)
        for verb in ("validate", "run", "eval"):
            sh(fumehood, verb, cwd=work / "lab", env=environment)
