"""`fumehood new`: what it writes is run by the commands that it prints."""

import shlex
import signal

import pytest
from click.testing import CliRunner

from fumehood.config.assistants import load_roster
from fumehood.main import main
from support.lab import Lab
from support.model import call, say
from support.plugins import uv

OWN = "# Mine\nassistants:\n    one:\n        prompt: |\n            Grüß Gott\n\n# Who starts\nentry: one"


@pytest.fixture
def new(tmp_path, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    (tmp_path / "assistant").mkdir()
    return lambda *words: CliRunner().invoke(main, ["new", *words], env={"FUMEHOOD_LAB": str(tmp_path)})


def follow(lab, *words):
    """Returns what the last of the printed commands printed."""
    written = lab.fumehood("new", *words)
    assert written.returncode == 0, written.stderr
    for program, *arguments in map(shlex.split, written.stdout.splitlines()[1:]):
        if program == "uv":
            uv(*arguments)
            continue
        done = lab.fumehood(*arguments)
        assert (program, done.returncode) == ("fumehood", 0), done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_each_starting_point_runs_as_written(environment, tmp_path):
    from support.model import ScriptedModel

    with ScriptedModel() as model:
        lab = Lab.make(tmp_path / "lab", model)
        try:
            assert lab.fumehood("up").returncode == 0
            follow(lab, "specialist", "Bills")
            assert ",subject,date,total" in (lab.output / "results.csv").read_text()
            follow(lab, "tool", "wordy", "--sandbox")
            assert '"length":"short"' in (lab.output / "results.jsonl").read_text()
            model.on("Hello", say("Good day."))
            assert "Good day." in follow(lab, "assistant", "clerk")
            assert lab.fumehood("validate").returncode == 0
            model.on("Count these", call("count", text="one two three"), say("Three."))
            assert "Three." in follow(lab, "tool", "count")
            assert "3 words" in str(model.requests)
        finally:
            lab.fumehood("down")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("own", [OWN, OWN.replace("\n", "\r\n"), "assistants:\n  one:\n    prompt: Hi"])
def test_an_assistant_is_added_and_every_line_stays(new, tmp_path, own, encoding):
    path = tmp_path / "assistant/assistants.yaml"
    path.write_bytes(own.encode(encoding))
    assert new("assistant", "clerk").exit_code == 0
    after = iter(path.read_bytes().decode(encoding).splitlines(keepends=True))
    assert all(any(kept.startswith(line) for kept in after) for line in own.splitlines(keepends=True))
    roster = load_roster(Lab(tmp_path, None, None).settings)
    assert (roster.entry, list(roster.assistants)) == ("one", ["one", "clerk"])


@pytest.mark.parametrize(
    ("words", "file", "own", "said"),
    [
        ("assistant ONE", "assistant/assistants.yaml", OWN, "named one already"),
        ("assistant two", "assistant/assistants.yaml", "assistants: {one: {prompt: Hi}}", "Put this under"),
        ("assistant two", "assistant/assistants.yaml", "assistants: [", "line 1"),
        ("specialist pipeline", "agent/pipeline.yaml", "mine", "is there already"),
        ("tool count", "plugins/count/count_tool.py", "mine", "is there already"),
        ("tool shell", "mine", "", "a tool named shell already"),
        ("specialist ../up", "mine", "", "NAME is up to 48"),
    ],
)
def test_nothing_of_the_users_is_overwritten(new, tmp_path, words, file, own, said):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(own)
    refused = new(*words.split())
    assert (refused.exit_code, said in refused.output) == (2, True), refused.output
    assert {path: path.read_text() for path in tmp_path.rglob("*") if path.is_file()} == {
        tmp_path / file: own
    }
