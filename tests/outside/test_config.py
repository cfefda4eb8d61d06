import json

import pytest

from fumehood.config.keys import load_keys
from fumehood.config.models import load_models
from fumehood.fetching import run_fetch
from fumehood_core import wiring
from fumehood_core.errors import SetupError
from support.gateway import lab_settings

URL = "http://localhost:9000/mcp"


@pytest.fixture
def served(tmp_path):
    def resolve(entry, name="crm", **values):
        settings = lab_settings(tmp_path, {"model_list": [], "mcp_servers": {name: entry}}, **values)
        return json.loads(load_models(settings).gateway_environment()[wiring.GATEWAY_CONFIG])["mcp_servers"][
            name
        ]

    return resolve


@pytest.fixture
def key(tmp_path):
    entry = {"env": "A_KEY", "models": []}
    return lambda **fields: load_keys(lab_settings(tmp_path, keys={"keys": {"a": entry | fields}}))["a"]


@pytest.mark.parametrize(
    ("auth_type", "secret", "header"),
    [
        ("bearer_token", " abc\r\n", {"Authorization": "Bearer abc"}),
        ("bearer_token", "bearer abc", {"Authorization": "Bearer abc"}),
        ("basic", "me:pw", {"Authorization": "Basic bWU6cHc="}),
        ("api_key", "abc", {"X-API-Key": "abc"}),
    ],
)
def test_a_secret_becomes_its_header(served, auth_type, secret, header):
    entry = {"url": URL, "auth_type": auth_type, "auth_value": "os.environ/CRM"}
    assert served(entry, CRM=secret)["headers"] == header


def test_a_server_that_is_not_set_up_says_why_and_quotes_no_secret(served):
    entry = {"url": "os.environ/CRM_URL", "static_headers": {"X-Key": "os.environ/CRM"}}
    assert "Set CRM_URL and CRM in .env" in served(entry)
    for values in ({"CRM_URL": "hunter2", "CRM": "a"}, {"CRM_URL": URL, "CRM": "hunter2\nHost: a"}):
        assert "not set up" in (said := served(entry, **values))
        assert "hunter2" not in said


def test_localhost_is_the_users_machine_under_compose(served):
    assert served({"url": URL}, RUNTIME="compose")["url"] == "http://host.docker.internal:9000/mcp"


@pytest.mark.parametrize(
    ("name", "entry", "said"),
    [
        ("sandbox", {"url": URL}, "the lab's own server"),
        ("my-crm", {"url": URL}, "letters, digits"),
        ("crm", {"command": "npx", "args": []}, "starts no program"),
        ("crm", {"url": URL, "allow_all_keys": True}, "allow_all_keys"),
        ("crm", {"url": URL, "auth_value": "abc"}, "or neither"),
    ],
)
def test_a_wrong_entry_is_refused(served, name, entry, said):
    with pytest.raises(SetupError, match=said):
        served(entry, name)


def test_only_a_grant_opens_an_outside_tool(key):
    def allowed(**fields):
        tools = ("process_pdf", "crm-find", "crm-drop", "crm2-find")
        return [tool for tool in tools if key(**fields).allows_tool(tool)]

    assert allowed() == ["process_pdf"]
    assert allowed(tools=["crm-find"]) == ["crm-find"]
    assert allowed(tools=["crm-*"]) == ["crm-find", "crm-drop"]


def test_no_key_that_the_agent_can_hold_reaches_outside(key):
    assert key().for_the_agent().name == "a"
    with pytest.raises(SetupError, match="no route out"):
        key(tools=["crm-find"]).for_the_agent()
    with pytest.raises(SetupError, match="no route out"):
        key(tools=["process_pdf", "crm-find"])
    with pytest.raises(SetupError, match="can only stand for"):
        key(tools=["*-*"])


def test_the_fetch_does_not_start_without_a_host_or_an_entry(tmp_path):
    with pytest.raises(SetupError, match="--allow example"):
        run_fetch(lab_settings(tmp_path), None)
    with pytest.raises(SetupError, match="mcp_servers:"):
        run_fetch(lab_settings(tmp_path, {"model_list": []}, FETCH_ALLOW="example.com"), None)
