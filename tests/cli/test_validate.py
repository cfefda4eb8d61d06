import subprocess
import sys

import pytest
from click.testing import CliRunner

from fumehood.config.pipeline import load_pipeline
from fumehood.config.yaml_file import editor_schema
from fumehood.lab import templates
from fumehood.main import main
from fumehood_core.pipeline import Pipeline
from support.lab import clean_environment

PIPELINE = """\
specialists:
  notes:
    kinds: [text]
    tools: [process_text]
    prompt: Measure Müller's text.
"""


@pytest.fixture
def validate(tmp_path):
    def run(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        result = CliRunner().invoke(
            main, ["validate"], env={"FUMEHOOD_LAB": str(tmp_path), "AGENT_MODEL": None}
        )
        return result.exit_code, result.output.replace(f"{tmp_path}/", "")

    return run


def test_the_published_schema_is_current():
    published = (templates() / "agent/pipeline.schema.json").read_text()
    assert published == editor_schema(Pipeline), "fumehood validate --schema > agent/pipeline.schema.json"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_yaml_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "p.yaml").write_bytes(PIPELINE.replace("\n", "\r\n").encode(encoding))
    assert load_pipeline(tmp_path / "p.yaml").specialists["notes"].prompt == "Measure Müller's text."


def test_a_sound_lab_passes(validate):
    code, output = validate({"agent/pipeline.yaml": PIPELINE})
    assert (code, output.splitlines()[1]) == (0, "ok  agent/pipeline.yaml: notes")


@pytest.mark.parametrize(
    ("old", "new", "line", "fix"),
    [
        ("prompt:", "promt:", 5, "Did you mean `prompt`?"),
        ("prompt:", "promt:", 2, "add `prompt`"),
        ("    kinds", "\tkinds", 3, "Indent with spaces"),
        ("[text]", "[txt]", 3, "use one of: archive, binary"),
        ("[text]", "text", 3, "expected a list"),
        ("process_text", "process_txt", 4, "process_text"),
        ("Measure", "Note: measure", 5, "put quotes around"),
        ("    tools", "    kinds: [pdf]\n    tools", 4, "Keep one"),
        ("    tools", "    then: nobody\n    tools", 4, "nobody"),
        ("    tools", "    model: gpt\n    tools", 4, "may not use the model 'gpt'"),
        ("    tools", "    key: cli\n    tools", 4, "may not use the tool process_text"),
        ("    tools", "    type: raeder\n    tools", 2, "blind or reader"),
        (PIPELINE, "specialists: {a: {tools: [process_text], prompt: Look, then say}}", 1, "holds a comma"),
        (PIPELINE, "", 1, "add `specialists`"),
    ],
)
def test_a_fault_is_given_with_file_line_and_fix(validate, old, new, line, fix):
    code, output = validate({"agent/pipeline.yaml": PIPELINE.replace(old, new)})
    assert code == 2
    assert any(
        f"agent/pipeline.yaml, line {line}:" in said and fix in said for said in output.splitlines()
    ), output


def test_a_pasted_no_break_space_is_pointed_out(validate):
    code, output = validate({"agent/pipeline.yaml": PIPELINE.replace("tools: ", "tools:\xa0")})
    assert (code, "Line 4 has a no-break space" in output) == (2, True)


def test_a_key_that_names_an_unknown_model(validate):
    keys = "keys:\n  pipeline:\n    env: K\n    models:\n      - mock-model\n      - extrnal\n"
    code, output = validate({"gateway/agents.yaml": keys})
    assert code == 2
    assert "gateway/agents.yaml, line 6: 'extrnal' is not one of the models" in output


def test_help_imports_nothing_heavy():
    argv = [sys.executable, "-X", "importtime", "-m", "fumehood", "--help"]
    shown = subprocess.run(argv, env=clean_environment(), capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"pydantic", "psycopg", "rich", "aiohttp", "openai", "ruamel.yaml"}
