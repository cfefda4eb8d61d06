import json

import pytest
from click.testing import CliRunner

from fumehood.commands.report import command as report
from fumehood.lab import find_lab
from fumehood.running.plan import make_plan
from fumehood.running.request import Request, find_folders
from fumehood.runtimes.local.boxes import box_of
from fumehood.settings import Settings
from fumehood_core.errors import SetupError

NOTES = {"kinds": ["text"], "tools": ["process_text"], "prompt": "Measure it."}
EXTERNAL = {
    "AGENT_MODEL": "external",
    "EXTERNAL_BASE_URL": "http://127.0.0.1:1/v1",
    "EXTERNAL_MODEL": "small",
    "EXTERNAL_INPUT_PRICE": "1",
    "EXTERNAL_OUTPUT_PRICE": "1",
}


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "input/items/sub").mkdir(parents=True)
    (tmp_path / "input/items/sub/a.txt").touch()
    (tmp_path / "agent").mkdir()

    def make(notes=None, limits=None, variables=None, **flags):
        pipeline = {"specialists": {"notes": NOTES | (notes or {})}, "limits": limits or {}}
        (tmp_path / "agent/pipeline.yaml").write_text(json.dumps(pipeline))
        settings, request = Settings(find_lab(tmp_path), EXTERNAL | (variables or {})), Request(**flags)
        return make_plan(settings, request, find_folders(settings.lab, request))

    return make


@pytest.mark.parametrize(
    ("change", "fresh"),
    [
        ({"notes": {"prompt": "Measure it well."}}, True),
        ({"notes": {"temperature": 0}}, True),
        ({"notes": {"summary": "{lines} lines"}}, True),
        ({"limits": {"parse_mib": 100}}, True),
        ({"variables": {"EXTERNAL_MODEL": "large"}}, True),
        ({"variables": {"EXTERNAL_BASE_URL": "http://127.0.0.1:2/v1"}}, True),
        ({"model": "mock-model"}, True),
        ({"notes": {"kinds": ["text", "pdf"], "key": "pipeline", "model": "external"}}, False),
        ({"limits": {"model_seconds": 5}}, False),
        ({"variables": {"EXTERNAL_API_KEY": "new", "EXTERNAL_INPUT_PRICE": "9"}}, False),
        ({"budget": 1, "concurrency": 2, "output": "elsewhere"}, False),
    ],
)
def test_the_recipe_follows_what_shapes_an_answer_and_nothing_else(plan, change, fresh):
    assert (plan(**change).assignments["notes"].recipe != plan().assignments["notes"].recipe) == fresh


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ({"key": "intern"}, "'intern' may not use the model 'external'"),
        ({"key": "cli"}, "'cli' may not use the tool process_text"),
        ({"key": "cli", "extract": "total"}, "may not use the tool extract_text"),
        ({"key": "nobody"}, "no key 'nobody'"),
        ({"model": "openai"}, "OPENAI_API_KEY"),
        ({"extract": "total:nmber"}, "nmber"),
        ({"extract": "total", "pipeline": "p.yaml"}, "not both"),
        ({"pipeline": "p.yaml"}, "Cannot read p.yaml"),
        ({"input": "nowhere"}, "no input folder nowhere"),
        ({"input": ""}, "empty text"),
        ({"input": "input/items/sub/a.txt"}, "input/items/sub --item a.txt"),
        ({"output": "input/items"}, "within the output"),
        ({"output": "input"}, "within the output"),
        ({"output": "input/items/sub/a.txt"}, "not a folder"),
        ({"budget": float("nan")}, "--budget"),
        ({"concurrency": 0}, "--concurrency"),
    ],
)
def test_a_run_that_cannot_work_is_refused(plan, flags, complaint):
    with pytest.raises(SetupError, match=complaint):
        plan(**flags)


def test_a_key_that_may_not_unpack_is_refused_where_mail_is_expected(plan, tmp_path):
    key = {"env": "AGENT_GATEWAY_KEY", "models": ["external"], "tools": ["process_text", "process_email"]}
    (tmp_path / "gateway").mkdir()
    (tmp_path / "gateway/agents.yaml").write_text(json.dumps({"keys": {"pipeline": key}}))
    assert plan().unpack
    with pytest.raises(SetupError, match="may not use the tool unpack"):
        plan({"kinds": ["email"], "tools": ["process_email"]})


def test_an_item_is_named_by_its_id_or_its_path(plan, tmp_path):
    typed = [
        "./sub/a.txt",
        "input/items/sub/a.txt",
        str(tmp_path / "input/items/sub/a.txt"),
        "sub/",
        "\udcff",
    ]
    assert plan(items=typed).items == ["sub/a.txt"] * 3 + ["sub", "\\xff"]


def test_what_belongs_to_the_lab_is_not_input(plan):
    assert plan().not_input == []
    assert {".env", ".fumehood", "output", "eval/expectations.json"} <= set(plan(input=".").not_input)


def test_outside_a_lab_a_users_own_report_and_output_are_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("report/index.html", "report/evaluation.json", "output/q1.pdf"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("FUMEHOOD_LAB", raising=False)
    settings, request = Settings(find_lab(), {}), Request(input=".", output="out")
    left_out = make_plan(settings, request, find_folders(settings.lab, request)).not_input
    assert [name for name in left_out if name.startswith(("report", "out"))] == [
        "out",
        "report/evaluation.json",
    ]
    assert tmp_path / "report" not in box_of("agent", settings.lab, []).hidden
    with pytest.raises(SetupError, match="holds other files"):
        find_folders(settings.lab, Request(input="."))
    assert "not a fumehood report" in str(CliRunner().invoke(report).exception)


def test_only_the_full_mode_traces(plan):
    langfuse = {"LANGFUSE_BASE_URL": "http://127.0.0.1:1"}
    traces = [plan(variables=each).trace for each in ({}, langfuse, langfuse | {"MODE": "kb"})]
    assert traces == ["local", "langfuse", "off"]
