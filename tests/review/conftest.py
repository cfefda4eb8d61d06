import signal

import pytest
from click.testing import CliRunner

from fumehood.main import main


@pytest.fixture
def review(lab, monkeypatch):
    """`fumehood review` on the lab's output. In this process, which saves a second each time."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def invoke(*arguments, typed="", **variables):
        env = {"FUMEHOOD_LAB": str(lab.root), "COLUMNS": "160", **variables}
        argv = ["review", "--output", str(lab.output), *arguments]
        return CliRunner().invoke(main, argv, input=typed, env=env, catch_exceptions=False)

    yield invoke
    lab.sql("truncate corrections.corrections")
