"""A running server follows its policies and its assistants."""

import json

import pytest

from support.processes import eventually
from support.server import code_of, serving

pytestmark = pytest.mark.slow


def test_an_edit_holds_without_a_restart_and_a_broken_one_loosens_nothing(own_lab):
    policies, assistants = (
        own_lab.root / "assistant" / f"{name}.yaml" for name in ("policies", "assistants")
    )
    with serving(own_lab) as server:
        ann = server.user()
        ann.chat("A quince?")
        assert code_of(server.user(role="unnamed").get("/threads")) == (403, "no_policy")
        assert own_lab.sql("select event from audit.events where role = 'unnamed'") == [("no_policy",)]

        def wait_to_be_told(words):
            assert any(words in line for line in server.process.stderr)

        policies.write_text("everyone: {blocked_topics: [quince], tools: {deny: [search]}}")
        eventually(lambda: ann.get("/search", params={"q": "pear"}).status_code == 403)
        assert code_of(ann.post("/chat", json={"message": "A quince?"})) == (403, "topic_blocked")

        policies.write_text("everyone: {blocked_topic: []}")
        wait_to_be_told("goes on with what policies.yaml said before")
        policies.unlink()
        wait_to_be_told("is gone")
        assistants.write_text(json.dumps({"assistants": {"other": {"prompt": "Help."}}}))
        eventually(lambda: ann.get("/v1/models/other").status_code == 200)
        assert code_of(ann.post("/chat", json={"message": "A quince?"})) == (403, "topic_blocked")
