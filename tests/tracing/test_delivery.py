"""Delivery, against a stand-in for the gateway's route.

The route, headers and attribute names are spelt out here from Langfuse's API definition
(fern/apis/server/definition/opentelemetry.yml) and its ingestion (packages/shared/src/server/otel).
"""

import asyncio
import json
import threading

import pytest

from fumehood_core.errors import ItemError
from fumehood_core.tracing import Tracer, delivery
from fumehood_core.tracing.delivery import Delivery
from support.gateway import StandIn
from support.otlp import spans_in

OBSERVATION = "langfuse.observation."


@pytest.fixture
def gateway(monkeypatch):
    monkeypatch.setattr(delivery, "EVERY_SECONDS", 0.01)
    monkeypatch.setattr(delivery, "PARTING_SECONDS", 60)  # a busy machine is no slow Langfuse
    with StandIn() as server:
        yield server


@pytest.fixture
def sending(gateway):
    return Delivery(gateway.url, "virtual-key", "run-1")


def received(gateway):
    return spans_in(*(request.body for request in gateway.seen))


def make_spans(sending, count=1, **attributes):
    for _ in range(count):
        with Tracer([sending.add]).span("item", **attributes):
            pass


async def test_langfuse_gets_the_saved_tree_in_the_form_that_it_reads(gateway, sending):
    saved = []
    tracer = Tracer([saved.append, sending.add])
    with tracer.span("item", root=True, id="a.txt", status="ok"), tracer.span("invoices", "agent"):
        with tracer.span("gpt", "generation", model="gpt", input_tokens=7, output_tokens=3, cost_usd=0.25):
            pass
        with pytest.raises(ItemError), tracer.span("extract_text", "tool"):
            raise ItemError("damaged", "This message may quote the file.")
    await sending.close()

    [request] = gateway.seen
    assert request.path == "/api/public/otel/v1/traces"
    assert request.headers["authorization"] == "Bearer virtual-key"
    assert request.headers["content-type"] == "application/x-protobuf"
    assert request.headers["content-encoding"] == "gzip"
    assert request.headers["x-langfuse-ingestion-version"] == "4"
    generation, tool, _, item = spans = received(gateway)
    for sent, kept in zip(spans, saved, strict=True):
        assert (sent.trace_id, sent.span_id, sent.parent_id) == (kept.trace_id, kept.span_id, kept.parent_id)
        assert (sent.start, sent.end) == pytest.approx((kept.start, kept.end), abs=1e-5)
        assert (sent.scope, sent.attributes["session.id"]) == ("langfuse-sdk", "run-1")
        assert sent.attributes[OBSERVATION + "type"] == kept.type
        assert sent.attributes["langfuse.internal.is_app_root"] == (sent is item)
    assert generation.attributes[OBSERVATION + "model.name"] == "gpt"
    assert json.loads(generation.attributes[OBSERVATION + "usage_details"]) == {"input": 7, "output": 3}
    assert json.loads(generation.attributes[OBSERVATION + "cost_details"]) == {"total": 0.25}
    assert tool.attributes[OBSERVATION + "level"] == "ERROR"
    assert tool.attributes[OBSERVATION + "status_message"] == "damaged"
    assert item.attributes["langfuse.trace.name"] == "item"
    assert item.attributes[OBSERVATION + "input"] == "a.txt"
    assert (sending.delivered, sending.undelivered) == (4, 0)


async def test_a_shared_call_is_sent_as_free(gateway, sending):
    make_spans(sending, type="generation", model="gpt", shared=True)
    await sending.close()
    [span] = received(gateway)
    assert json.loads(span.attributes[OBSERVATION + "cost_details"]) == {"total": 0}
    assert json.loads(span.attributes[OBSERVATION + "usage_details"]) == {"input": 0, "output": 0}


async def test_a_data_uri_stays_text_and_is_not_uploaded(gateway, sending):
    uri = "data:image/png;base64,aGVsbG8="
    make_spans(sending, input=uri)
    await sending.close()
    assert received(gateway)[0].attributes[OBSERVATION + "input"] == uri


async def test_a_burst_past_the_sdks_queue_arrives_whole(gateway, sending):
    make_spans(sending, 2100)
    await sending.close()
    assert len({span.span_id for span in received(gateway)}) == sending.delivered == 2100


async def test_long_prompts_are_split_below_the_gateways_limit(gateway, sending):
    make_spans(sending, 5, input="x" * 900_000)
    await sending.close()
    assert sorted(len(spans_in(request.body)) for request in gateway.seen) == [1, 2, 2]


async def test_spans_outlast_an_outage(gateway, sending):
    gateway.replies += [(502, {}), (429, {})]
    make_spans(sending)
    while not sending.delivered:
        await asyncio.sleep(0.01)
    await sending.close()
    assert (len(gateway.seen), sending.undelivered) == (3, 0)


@pytest.mark.parametrize(("status", "named"), [(401, "LANGFUSE_SECRET_KEY"), (502, "LANGFUSE_BASE_URL")])
async def test_refused_spans_are_counted_and_the_cause_is_named(gateway, sending, status, named):
    gateway.replies += [(status, {})] * 5
    make_spans(sending, 3)
    await sending.close()
    assert (sending.delivered, sending.undelivered) == (0, 3)
    assert named in sending.reason


async def test_a_langfuse_that_hangs_is_left_behind(gateway, sending, monkeypatch):
    monkeypatch.setattr(delivery, "PARTING_SECONDS", 0.2)
    released = threading.Event()
    gateway.replies.append(lambda handler: released.wait())
    make_spans(sending, 3)
    await sending.close()
    released.set()
    assert (sending.undelivered, sending.reason) == (3, "Langfuse did not answer in time")


async def test_a_full_backlog_is_counted(gateway, sending, monkeypatch):
    monkeypatch.setattr(delivery, "BACKLOG_BYTES", 3500)
    make_spans(sending, 10, input="x" * 800)
    await sending.close()
    assert (len(received(gateway)), sending.undelivered) == (3, 7)


async def test_a_fault_in_the_sdk_fails_only_the_delivery(sending, monkeypatch):
    monkeypatch.setattr(delivery, "_observations", lambda: 1 / 0)
    make_spans(sending, 2)
    await sending.close()
    assert sending.undelivered == 2
    assert "ZeroDivisionError" in sending.reason
