"""Records spans. `delivery` sends them on to Langfuse, and is imported only by those who do."""

from fumehood_core.tracing.tracer import Sink, Tracer

__all__ = ["Sink", "Tracer"]
