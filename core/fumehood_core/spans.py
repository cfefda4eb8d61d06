"""The spans that a run saves with its output."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any, Literal

from pydantic import ValidationError

from fumehood_core.output import LONGEST_LINE_BYTES, TRACE, OutputFolder, run_path
from fumehood_core.shapes import Closed

SpanType = Literal["span", "agent", "generation", "tool"]

_TRACE_ID = slice(len('{"trace_id":"'), len('{"trace_id":"') + 32)


class Span(Closed):
    trace_id: str
    span_id: str
    parent_id: str | None
    name: str
    type: SpanType
    start: float
    end: float
    attributes: dict[str, Any]
    error: str | None


def read_spans(output: OutputFolder, trace_ids: Collection[str]) -> dict[str, list[Span]]:
    """Each trace's spans in order of their start, from whichever run made it."""
    missing = {trace_id.encode() for trace_id in trace_ids}
    traces: dict[str, list[Span]] = {}
    for run_id in sorted((name for name, is_folder in output.entries("runs") if is_folder), reverse=True):
        if missing and (file := output.open(run_path(run_id, TRACE))):
            with file:
                while line := file.readline(LONGEST_LINE_BYTES):
                    if line[_TRACE_ID] in missing:
                        with suppress(ValidationError):  # a killed run leaves half a line
                            span = Span.model_validate_json(line)
                            traces.setdefault(span.trace_id, []).append(span)
            missing -= {trace_id.encode() for trace_id in traces}
    return {trace_id: sorted(spans, key=lambda span: span.start) for trace_id, spans in traces.items()}
