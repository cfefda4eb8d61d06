"""The zone's way to a model, through the real gateway."""

import json

import pytest

from fumehood.assisting.plan import Chooser
from fumehood_assistant import models, tracing
from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.models import gateway
from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.policies import Policies
from fumehood_core.tracing import Tracer
from fumehood_mock.wire import Said
from support.assistant import open_zone
from support.model import fail, say, too_long

HELLO = [{"role": "user", "content": "I am ann@example.com"}]
REDACTING = Policies.model_validate({"everyone": {"redact": ["email"]}})


@pytest.fixture
async def context(lab, monkeypatch):
    monkeypatch.setattr(gateway, "OUTAGE_PAUSES", (0.01, 0.01))
    async with open_zone(lab, policies=REDACTING, trace_prompts=False) as zone:
        yield Context(zone, Caller(name="ada"), "thread-1")


async def refusal_of(work):
    with pytest.raises(Refusal) as raised:
        await work
    assert "scripted" not in str(raised.value)  # the provider's own words
    return raised.value.status, raised.value.code


async def test_outages_and_rate_limits_are_retried_and_every_call_has_a_cap(lab, context):
    lab.model.on("", fail(500), fail(429, retry_after=0), say("Hello."))
    assert await models.complete(context, HELLO, max_tokens=None) == "Hello."
    assert [r.get("max_tokens") or r["max_completion_tokens"] for r in lab.model.requests] == [4096] * 3


async def test_failures_become_refusals(lab, context):
    for reply, expected, calls in [
        (fail(500), (502, "model_unavailable"), 3),
        (fail(429, retry_after=59), (429, "model_rate_limited"), 1),
        (fail(401), (502, "provider_auth"), 1),
        (too_long(), (400, "prompt_too_long"), 1),
    ]:
        lab.model.reset()
        lab.model.on("", reply)
        assert await refusal_of(models.complete(context, HELLO)) == expected
        assert len(lab.model.requests) == calls
    poor, long = (
        Chooser(lab.settings).choose("mock-model", "intern"),
        [{"role": "user", "content": "a " * 9000}],
    )
    assert await refusal_of(models.complete(context, long, poor)) == (402, "budget_exceeded")
    picture = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:"}}]}]
    assert await refusal_of(models.complete(context, picture)) == (403, "cannot_redact")


@pytest.mark.parametrize("streaming", [False, True])
async def test_arguments_that_were_cut_off_make_no_call(lab, context, streaming):
    async def reply(model, request):
        return Said("To bob@example.com", calls=(("send", '{"to": "all"}'), ("delete", '{"path": "/home')))

    lab.model.on("", reply)
    said = await (await models.chat_model(context, streaming=streaming)).ainvoke("Go \ud800\0")
    assert [(call["name"], call["args"]) for call in said.tool_calls] == [("send", {"to": "all"})]
    assert [call["name"] for call in said.invalid_tool_calls] == ["delete"]
    assert said.text.startswith("To [EMAIL_") and said.usage_metadata["output_tokens"]


async def test_embeddings_keep_their_order_across_batches_and_are_redacted(context):
    texts = [f"word{number}" for number in range(70)]

    async def embed(texts):
        return (await models.embed_array(context, texts)).tolist()

    vectors = await embed([*texts, "ann@example.com"])
    assert await embed([texts[69], texts[3], "[EMAIL]"]) == [vectors[n] for n in (69, 3, 70)]
    assert vectors[69] != vectors[3] and await embed([]) == []


@pytest.mark.parametrize("rows", [[[1.0]], [[1.0], [1.0, 2.0]], [[1.0], [None]], [[], []], ["AA", "AA"]])
async def test_a_reply_that_is_not_a_vector_for_each_text_is_refused(context, monkeypatch, rows):
    reply = {"data": [{"index": index, "embedding": row} for index, row in enumerate(rows)]}
    monkeypatch.setattr("fumehood_assistant.models.embedding.from_json", lambda _: reply)
    assert await refusal_of(models.embed_array(context, ["a", "b"])) == (502, "reply_malformed")


async def test_spans_belong_to_the_thread_and_hold_text_only_if_asked(context, monkeypatch):
    spans = []

    async def recording(zone):
        return Tracer([spans.append])

    monkeypatch.setattr(tracing, "tracer", recording)
    with await tracing.span(context, "turn", root=True):
        await models.complete(context, HELLO)
    context.zone.plan = context.zone.plan.model_copy(update={"trace": "langfuse", "trace_prompts": True})
    await (await models.chat_model(context, streaming=True)).ainvoke(HELLO)
    plain, turn, full = spans
    assert (plain.parent_id, plain.attributes["session"]) == (turn.span_id, "thread-1")
    assert full.attributes["cost_usd"] == pytest.approx(plain.attributes["cost_usd"]) != 0
    assert "I am" not in json.dumps(plain.attributes)
    assert "I am [EMAIL_" in json.dumps(full.attributes) and "ann@" not in json.dumps(full.attributes)
