"""Turns finished spans into an OTLP request, by replaying them through the Langfuse SDK."""

import os
from collections.abc import Sequence
from typing import Any

import langfuse
from langfuse import LangfuseOtelSpanAttributes as Attribute
from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.id_generator import IdGenerator
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from fumehood_core.spans import Span, SpanType
from fumehood_core.tracing.tracer import SESSION

_OBSERVATIONS: dict[SpanType, Any] = {
    "span": langfuse.LangfuseSpan,
    "agent": langfuse.LangfuseAgent,
    "generation": langfuse.LangfuseGeneration,
    "tool": langfuse.LangfuseTool,
}


class _SavedIds(IdGenerator):
    """Langfuse gets the IDs that the records and the saved trace hold."""

    span: Span

    def generate_trace_id(self) -> int:
        return int(self.span.trace_id, 16)

    def generate_span_id(self) -> int:
        return int(self.span.span_id, 16)


class Observations:
    """The SDK exports to memory here: its own exporter drops spans uncounted, and is slow to give up."""

    def __init__(self) -> None:
        os.environ["LANGFUSE_MEDIA_UPLOAD_ENABLED"] = "false"  # it has no argument for this
        self._ids = _SavedIds()
        self._exported = InMemorySpanExporter()
        self._provider = TracerProvider(
            ALWAYS_ON, Resource({"service.name": "fumehood"}), shutdown_on_exit=False, id_generator=self._ids
        )
        self._client = langfuse.Langfuse(
            public_key="fumehood",
            secret_key="none",
            base_url="http://unused.invalid",  # without one, it would default to Langfuse's cloud
            tracer_provider=self._provider,
            span_exporter=self._exported,
        )
        # The client's own methods take no start time. Langfuse knows its SDK's spans by this scope.
        self._tracer = self._provider.get_tracer(
            "langfuse-sdk", langfuse.__version__, attributes={"public_key": "fumehood"}
        )

    def encode(self, spans: Sequence[Span], session: str) -> bytes:
        """Give it no more than the SDK's queue holds, which is 2,048."""
        self._exported.clear()
        for span in spans:
            self._replay(span, session)
        self._provider.force_flush()
        if len(exported := self._exported.get_finished_spans()) != len(spans):
            raise RuntimeError(f"The Langfuse SDK kept {len(exported)} spans of {len(spans)}.")
        return bytes(encode_spans(exported).SerializeToString())

    def _replay(self, span: Span, session: str) -> None:
        self._ids.span = span
        replayed = self._tracer.start_span(span.name, _parent(span), start_time=int(span.start * 1e9))
        replayed.set_attribute(Attribute.TRACE_SESSION_ID, span.attributes.get(SESSION, session))
        # A child ends before its parent, so the SDK would take it for a root.
        replayed.set_attribute(Attribute.IS_APP_ROOT, span.parent_id is None)
        if span.parent_id is None:
            replayed.set_attribute(Attribute.TRACE_NAME, span.name)
        observation = _OBSERVATIONS[span.type](
            otel_span=replayed, langfuse_client=self._client, **_details(span)
        )
        observation.end(end_time=int(span.end * 1e9))


def _parent(span: Span) -> Context:
    if span.parent_id is None:
        return Context()
    parent = trace.SpanContext(int(span.trace_id, 16), int(span.parent_id, 16), is_remote=False)
    return trace.set_span_in_context(trace.NonRecordingSpan(parent), Context())


def _details(span: Span) -> dict[str, Any]:
    metadata = dict(span.attributes)
    details = {
        # Langfuse lists traces by their input and output.
        "input": metadata.pop("input", metadata.get("id")),
        "output": metadata.pop("output", metadata.get("status")),
        "level": "ERROR" if span.error else None,
        "status_message": span.error,
    }
    if span.type == "generation":
        # Zeros too: left to itself, Langfuse would put a price on a call that another item paid for.
        details |= {
            "model": metadata.pop("model", None),
            "usage_details": {side: metadata.pop(f"{side}_tokens", 0) for side in ("input", "output")},
            "cost_details": {"total": metadata.pop("cost_usd", 0.0)},
        }
    return details | {"metadata": metadata}
