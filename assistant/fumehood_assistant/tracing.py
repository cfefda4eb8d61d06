"""The zone's spans. It has no folder to save them in, so they go to Langfuse or nowhere."""

import sys
from contextlib import AbstractContextManager
from typing import Any

from fumehood_assistant.context import Context
from fumehood_assistant.zone import Zone
from fumehood_core.spans import SpanType
from fumehood_core.tracing.delivery import Delivery
from fumehood_core.tracing.tracer import SESSION, OpenSpan, Tracer


async def tracer(zone: Zone) -> Tracer:
    if zone.plan.trace != "langfuse":
        return Tracer([])
    delivery = Delivery(zone.gateway_address, zone.plan.model.key, session="assistant")
    zone.push_async_callback(_finish, delivery)
    return Tracer([delivery.add])


async def span(
    context: Context, name: str, type: SpanType = "span", **attributes: Any
) -> AbstractContextManager[OpenSpan]:
    """Says whose it is. A thread's traces make one session."""
    whose: dict[str, Any] = {"user": context.caller.name, "tenant": context.caller.tenant}
    if context.thread_id:
        whose[SESSION] = context.thread_id
    return (await context.zone.part(tracer)).span(name, type, **(attributes | whose))


async def _finish(delivery: Delivery) -> None:
    await delivery.close()
    if delivery.undelivered:
        print(f"{delivery.undelivered} spans were not delivered. {delivery.reason}.", file=sys.stderr)
