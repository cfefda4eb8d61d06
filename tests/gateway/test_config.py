import json

import pytest

from fumehood.config.keys import load_keys
from fumehood.config.models import load_models
from fumehood_core import wiring
from fumehood_core.errors import SetupError
from support.gateway import lab_settings

EXTERNAL = {
    "EXTERNAL_BASE_URL": "http://localhost:8080/v1",
    "EXTERNAL_MODEL": "llama",
    "EXTERNAL_INPUT_PRICE": "0",
    "EXTERNAL_OUTPUT_PRICE": "2",
}


@pytest.fixture
def models(tmp_path):
    return lambda config=None, **values: load_models(lab_settings(tmp_path, config, **values))


def served(models):
    config = json.loads(models.gateway_environment()[wiring.GATEWAY_CONFIG])
    return {entry.pop("model_name"): entry for entry in config["model_list"]}


def test_an_entry_is_left_out_until_its_key_is_set(models):
    assert list(served(models())) == ["mock-model", "mock-embed"]
    with pytest.raises(SetupError, match="Set OPENAI_API_KEY"):
        models().require("openai")
    with pytest.raises(SetupError, match="has: mock-model"):
        models().require("gpt")
    assert served(models(OPENAI_API_KEY="sk-1"))["openai"]["litellm_params"]["api_key"] == "sk-1"


def test_the_gateway_gets_only_the_variables_that_are_named(models):
    environment = models(UNRELATED="private").gateway_environment()
    assert "private" not in str(environment)
    assert environment == models().gateway_environment()


def test_external_never_borrows_the_openai_key(models):
    assert served(models(**EXTERNAL, OPENAI_API_KEY="sk-1"))["external"] == {
        "litellm_params": {
            "model": "openai/llama",
            "api_base": "http://localhost:8080/v1",
            "api_key": "none",
        },
        "model_info": {"input_cost_per_token": 0, "output_cost_per_token": 2e-6},
    }


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"EXTERNAL_INPUT_PRICE": "", "EXTERNAL_OUTPUT_PRICE": ""}, "price of 'llama' is unknown"),
        ({"EXTERNAL_INPUT_PRICE": ""}, "both"),
        ({"EXTERNAL_INPUT_PRICE": "0,15"}, "EXTERNAL_INPUT_PRICE is '0,15'"),
        ({"EXTERNAL_INPUT_PRICE": "-1"}, "EXTERNAL_INPUT_PRICE"),
        ({"EXTERNAL_BASE_URL": "localhost:8080"}, "not a base URL"),
    ],
)
def test_a_bad_setting_stops_only_its_own_model(models, change, complaint):
    broken = models(**EXTERNAL | change)
    broken.require("mock-model")
    with pytest.raises(SetupError, match=complaint):
        broken.require("external")


def test_a_model_that_litellm_lists_needs_no_price(models):
    listed = models(EXTERNAL_BASE_URL="https://models.invalid/v1", EXTERNAL_MODEL="gpt-4o-mini")
    listed.require("external")
    assert served(listed)["external"]["model_info"] == {}


def test_identity_follows_what_shapes_an_answer_and_holds_no_secret(models):
    def identity(**change):
        return models(**EXTERNAL | change).identity("external")

    assert identity() == identity(EXTERNAL_API_KEY="sk-1", EXTERNAL_OUTPUT_PRICE="9", RUNTIME="compose")
    assert identity() == identity(EXTERNAL_BASE_URL="http://me:secret@localhost:8080/v1/chat/completions")
    assert identity() != identity(EXTERNAL_MODEL="qwen")
    assert identity() != identity(EXTERNAL_BASE_URL="http://localhost:8081/v1")
    assert models().identity("mock-model") != models(MOCK_OBEY="1").identity("mock-model")


def test_a_container_reaches_the_users_localhost_by_another_name(models):
    params = served(models(**EXTERNAL, RUNTIME="compose"))["external"]["litellm_params"]
    assert params["api_base"] == "http://host.docker.internal:8080/v1"


@pytest.mark.parametrize("params", [{"model": "openai/*"}, {"model": "openai/a", "num_retries": 2}, {}])
def test_an_entry_that_no_budget_could_bound_is_refused(models, params):
    with pytest.raises(SetupError, match="litellm_params"):
        models({"model_list": [{"model_name": "mine", "litellm_params": params}]})


def keys_with(tmp_path, **fields):
    entry = {"env": "MY_KEY", "models": ["external"], **fields}
    return load_keys(lab_settings(tmp_path, keys={"keys": {"mine": entry}}))


def test_a_key_resolves_aliases_and_names_what_it_allows(tmp_path):
    keys = keys_with(
        tmp_path, aliases={"fast": "external"}, tools=["sandbox-process_pdf"], budget_duration="2H"
    )
    key = keys["mine"]
    assert (key.resolve("fast"), key.allows_tool("process_pdf"), key.allows_tool("unpack")) == (
        "external",
        True,
        False,
    )
    assert key.definition().period_seconds == 7200
    assert key.secret in (tmp_path / ".env").read_text()
    assert key.secret not in str(key.definition())
    with pytest.raises(SetupError, match="It may use: external, fast"):
        key.resolve("openai")
    with pytest.raises(SetupError, match="has: mine"):
        keys["yours"]


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"aliases": {"fast": "openai"}}, "add that to `models`"),
        ({"budget_duration": "daily"}, "such as 1d"),
        ({"max_budget": None}, "give a value"),
        ({"max_budget": -1}, "max_budget"),
        ({"max_budgit": 1}, "Did you mean `max_budget`"),
    ],
)
def test_a_bad_key_is_refused_with_the_fix(tmp_path, fields, complaint):
    with pytest.raises(SetupError, match=complaint):
        keys_with(tmp_path, **fields)


def test_two_keys_may_not_share_a_secret(tmp_path):
    entry = {"env": "MY_KEY", "models": []}
    with pytest.raises(SetupError, match="same secret"):
        load_keys(lab_settings(tmp_path, keys={"keys": {"one": entry, "two": entry}})).apply(None)
