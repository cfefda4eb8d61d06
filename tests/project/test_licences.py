import subprocess
import sys

import pytest

from support.plugins import CHECKOUT


@pytest.mark.parametrize(
    ("metadata", "exit_code", "said"),
    [
        ("License-Expression: MIT AND (Apache-2.0 OR BSD-3-Clause)", 0, "1 packages, 0 refused"),
        ("Classifier: License :: OSI Approved :: Mozilla Public License 2.0 (MPL 2.0)", 0, "weak  acme"),
        ("License-Expression: MIT AND AGPL-3.0-only", 1, "FAIL  acme: AGPL-3.0-only"),
        ("License: MIT\nClassifier: License :: Other/Proprietary License", 1, "Proprietary"),
        ("License: GPL-3.0\nClassifier: License :: OSI Approved :: MIT License", 1, "GPL-3.0"),
        ("Summary: It names no licence.", 1, "FAIL  acme: unknown"),
    ],
)
def test_the_check_refuses_what_it_does_not_know(tmp_path, metadata, exit_code, said):
    (tmp_path / "acme-1.dist-info").mkdir()
    (tmp_path / "acme-1.dist-info/METADATA").write_text(f"Name: acme\nVersion: 1\n{metadata}\n")
    (tmp_path / "lock").write_text("acme==1 \\\n    --hash=sha256:00\n")
    argv = [sys.executable, CHECKOUT / "scripts/check_licences.py", tmp_path / "lock", tmp_path]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert (done.returncode, said in done.stdout) == (exit_code, True), done.stdout + done.stderr
