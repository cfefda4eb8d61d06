"""`ask`, `keys` and `connect`, as a user types them."""

from unittest.mock import Mock

import httpx
import pytest
from click.testing import CliRunner

from fumehood.commands.connect import command as connect
from fumehood.env_file import read_env
from support.gateway import StandIn
from support.model import say


def row_of(done, name):
    assert done.returncode == 0, done.stderr
    return next(line.split() for line in done.stdout.splitlines() if line.startswith(name))


def test_ask_streams_inert_text_on_the_cli_key_and_keys_shows_the_spend(lab):
    lab.model.on("Why", say("Because\x1b[2J.\nThat is all."))
    assert lab.fumehood("ask", "Why?").stdout == "Because\\x1b[2J.\nThat is all.\n"
    assert float(row_of(lab.fumehood("keys"), "cli")[1]) > 0

    old = {"authorization": f"Bearer {lab.settings.get('CLI_GATEWAY_KEY')}"}
    assert httpx.get(f"{lab.gateway_url}/v1/models", headers=old, trust_env=False).status_code == 200
    assert row_of(lab.fumehood("keys", "--reset", "cli", "--rotate", "cli"), "cli")[1:4] == ["0", "5", "5"]
    assert httpx.get(f"{lab.gateway_url}/v1/models", headers=old, trust_env=False).status_code == 401


@pytest.fixture
def run_connect(tmp_path, monkeypatch):
    """Without the trial call, which the slow tests make."""
    monkeypatch.setattr("fumehood.connecting.trial.try_model", lambda settings, values: "0")
    unset = dict.fromkeys(("EXTERNAL_API_KEY", "EXTERNAL_BASE_URL", "ANTHROPIC_API_KEY"))

    def run(*flags, typed=""):
        result = CliRunner().invoke(connect, flags, input=typed, env={"FUMEHOOD_LAB": str(tmp_path), **unset})
        return result.exception or read_env(tmp_path / ".env")

    return run


def test_connect_asks_for_a_price_only_where_there_is_none_and_forgets_the_last_endpoints_key(run_connect):
    assert run_connect(typed="other\nhttps://one.invalid/v1/\nllama\nsk-one\n$0.5\n0\n") == {
        "EXTERNAL_BASE_URL": "https://one.invalid/v1",
        "EXTERNAL_MODEL": "llama",
        "EXTERNAL_API_KEY": "sk-one",
        "EXTERNAL_INPUT_PRICE": "0.5",
        "EXTERNAL_OUTPUT_PRICE": "0.0",
        "AGENT_MODEL": "external",
    }
    saved = run_connect("--base-url", "https://two.invalid/v1", "--model", "gpt-4o-mini")
    assert (saved["EXTERNAL_API_KEY"], saved["EXTERNAL_INPUT_PRICE"]) == ("", "")
    assert "--input-price" in str(run_connect("--base-url", "https://two.invalid/v1", "--model", "llama"))
    saved = run_connect(typed="anthropic\nsk-two\n")
    assert (saved["ANTHROPIC_API_KEY"], saved["AGENT_MODEL"]) == ("sk-two", "anthropic")


def test_connect_asks_again_after_a_slip_on_a_terminal(run_connect, monkeypatch):
    monkeypatch.setattr("fumehood.connecting.questions.sys", Mock())
    saved = run_connect(
        "--api-key", "k", typed="other\none.invalid\nhttp://one.invalid\nllama\n0,5\n0.5\n1\n"
    )
    assert (saved["EXTERNAL_BASE_URL"], saved["EXTERNAL_INPUT_PRICE"]) == ("http://one.invalid", "0.5")


@pytest.mark.slow
def test_connect_saves_a_model_only_when_its_trial_works(own_lab):
    with StandIn() as provider:
        flags = ["--base-url", provider.url, "--model", "llama", "--api-key", "sk-given-key"]
        flags += ["--input-price", "1", "--output-price", "2"]
        provider.replies.append((401, {"error": {"message": "Incorrect API key provided: sk-given-key"}}))
        failed = own_lab.fumehood("connect", *flags)
        assert (failed.returncode, own_lab.settings.get("EXTERNAL_MODEL")) == (2, None)
        assert "refused its API key" in failed.stderr
        assert "sk-given-key" not in failed.stderr
        assert "the trial cost $0.00002" in own_lab.fumehood("connect", *flags).stdout
    assert own_lab.settings.get("AGENT_MODEL") == "external"


@pytest.mark.slow
def test_the_intern_runs_out_of_money_partway_through_the_samples(own_lab):
    run = own_lab.run("--key", "intern")
    assert (run.returncode, set(run.statuses.values())) == (1, {"ok", "budget_exceeded"})
    _, spent, budget, *_ = row_of(own_lab.fumehood("keys"), "intern")
    assert run.summary.usage.cost_usd == pytest.approx(float(spent))
    assert float(spent) <= float(budget)
