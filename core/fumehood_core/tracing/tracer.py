"""Spans: what happened to each item, when, and at what cost. They hold no bytes of a file."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from fumehood_core.errors import ItemError
from fumehood_core.spans import Span, SpanType

Sink = Callable[[Span], None]

SESSION = "session"
"""An attribute that children inherit. Langfuse groups traces by it, in place of the run."""


@dataclass(slots=True)
class OpenSpan:
    trace_id: str
    span_id: str
    attributes: dict[str, Any]
    error: str | None = None


_current: ContextVar[OpenSpan | None] = ContextVar("span", default=None)


class Tracer:
    def __init__(self, sinks: Sequence[Sink]) -> None:
        self._sinks = sinks

    @property
    def trace_id(self) -> str | None:
        current = _current.get()
        return current.trace_id if current and self._sinks else None

    @contextmanager
    def span(
        self, name: str, type: SpanType = "span", *, root: bool = False, leaf: bool = False, **attributes: Any
    ) -> Iterator[OpenSpan]:
        """A root starts a trace of its own. A leaf has no children, and so may stay open across a `yield`."""
        parent = None if root else _current.get()
        if parent and SESSION in parent.attributes:
            attributes.setdefault(SESSION, parent.attributes[SESSION])
        span = OpenSpan(parent.trace_id if parent else os.urandom(16).hex(), os.urandom(8).hex(), attributes)
        token, start = None if leaf else _current.set(span), time.time()
        try:
            yield span
        except BaseException as error:
            span.error = error.code if isinstance(error, ItemError) else error.__class__.__name__
            raise
        finally:
            if token:
                _current.reset(token)
            finished = Span(
                trace_id=span.trace_id,
                span_id=span.span_id,
                parent_id=parent.span_id if parent else None,
                name=name,
                type=type,
                start=start,
                end=time.time(),
                attributes=span.attributes,
                error=span.error,
            )
            self.record(finished)

    def record(self, span: Span) -> None:
        for sink in self._sinks:
            sink(span)

    @contextmanager
    def below(self, trace_id: str, span_id: str) -> Iterator[None]:
        """Goes on with a trace that another process began."""
        token = _current.set(OpenSpan(trace_id, span_id, {}))
        try:
            yield
        finally:
            _current.reset(token)
