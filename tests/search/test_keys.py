"""A lab whose keys were written for the pipeline alone."""

import pytest

from fumehood.assisting.plan import make_plan
from fumehood.settings import load_settings
from fumehood_core.errors import SetupError


def test_the_error_gives_a_key_that_works_as_pasted(tmp_path, monkeypatch):
    (tmp_path / "gateway").mkdir()
    keys = tmp_path / "gateway/agents.yaml"
    keys.write_text("keys:\n  pipeline:\n    env: AGENT_GATEWAY_KEY\n    models: [mock-model]\n")
    monkeypatch.setenv("FUMEHOOD_LAB", str(tmp_path))
    with pytest.raises(SetupError, match="Choose one with EMBEDDING_MODEL"):
        make_plan(load_settings(assistant_key="pipeline"))
    with pytest.raises(SetupError) as raised:
        make_plan(load_settings())
    keys.write_text(keys.read_text() + str(raised.value).partition("\n")[2])
    assert make_plan(load_settings()).embedding.model == "mock-embed"
