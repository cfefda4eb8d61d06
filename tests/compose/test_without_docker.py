"""What can be tested of the Compose runtime with no engine."""

import pytest
from ruamel.yaml import YAML

from fumehood.lab import Lab, templates
from fumehood.runtimes import zones
from fumehood.runtimes.base import Mount
from fumehood.runtimes.compose import langfuse
from fumehood.runtimes.compose.doorway import ports_on_host
from fumehood.runtimes.compose.mounts import mounted
from fumehood.runtimes.compose.project import Kept, Project
from fumehood.runtimes.compose.runtime import ComposeRuntime
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_mock.settings import MockSettings


@pytest.fixture
def place(tmp_path):
    return Lab(tmp_path / "lab", tmp_path / "lab")


def test_compose_yaml_passes_on_exactly_what_each_zone_is_told(place):
    settings = Settings(place, {f"LANGFUSE_{name}": "x" for name in ("BASE_URL", "PUBLIC_KEY", "SECRET_KEY")})
    services = YAML(typ="safe").load(templates() / "compose.yaml")["services"]
    told = {
        "agent": zones.agent_environment(settings, gateway="", sandbox="", memory_url=""),
        "gateway": zones.gateway_environment(settings, mock="", sandbox="", ledger_url=""),
        "sandbox": zones.sandbox_environment(settings),
        "mock": [f"MOCK_{name.upper()}" for name in MockSettings.model_fields],
    }
    for zone, names in told.items():
        assert {name for name, value in services[zone]["environment"].items() if value is None} == set(names)


def test_an_input_that_holds_the_labs_secrets_is_refused(place):
    Settings(place, {}).secret("SANDBOX_TOKEN")
    refusal = pytest.raises(SetupError, match=r"\.env, which a container must not see")
    with refusal, mounted("agent", place, [Mount("input", place.root)]):
        pass


def test_a_report_inside_the_input_is_covered(tmp_path):
    lab = Lab(tmp_path / "state", tmp_path / "work")
    lab.report.mkdir(parents=True)
    with mounted("agent", lab, [Mount("input", lab.workplace)]) as (variables, options):
        assert options == ["--volume=/input/report"]
        assert not variables["FUMEHOOD_USER"].startswith("0:")


def test_only_the_ports_that_models_name_are_opened():
    told = ['{"a": "http://host.docker.internal:11434/v1", "b": "https://example.com:8443"}']
    assert ports_on_host([*told, "https://user:word@host.docker.internal/"]) == {11434, 443}


def test_only_the_labs_own_langfuse_is_forgotten(place):
    settings, project = Settings(place, {}), Project(place)
    with project.turn():
        project.keep(Kept(langfuse_url="http://localhost:3000"))
    for url, after in (("http://localhost:3000", None), ("https://own.example", "https://own.example")):
        settings.save({"LANGFUSE_BASE_URL": url})
        langfuse.forget(settings, project)
        assert settings.get("LANGFUSE_BASE_URL") == after


def test_a_machine_without_docker_is_told_what_to_do(place, monkeypatch):
    monkeypatch.setenv("PATH", str(place.root))
    with pytest.raises(SetupError, match="Docker is not installed"):
        ComposeRuntime(Settings(place, {})).up()
