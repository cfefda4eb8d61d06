"""Reads OTLP requests as Langfuse's endpoint does: gzip, then protobuf."""

import gzip
from types import SimpleNamespace

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


def spans_in(*bodies):
    return [
        SimpleNamespace(
            scope=scoped.scope.name,
            name=span.name,
            trace_id=span.trace_id.hex(),
            span_id=span.span_id.hex(),
            parent_id=span.parent_span_id.hex() or None,
            start=span.start_time_unix_nano / 1e9,
            end=span.end_time_unix_nano / 1e9,
            attributes={a.key: getattr(a.value, a.value.WhichOneof("value")) for a in span.attributes},
        )
        for body in bodies
        for resource in ExportTraceServiceRequest.FromString(gzip.decompress(body)).resource_spans
        for scoped in resource.scope_spans
        for span in scoped.spans
    ]
