"""A run's trace: saved with the output, and sent to Langfuse where the plan says so."""

import os
from contextlib import AsyncExitStack

from fumehood_agent.events import send
from fumehood_core import wiring
from fumehood_core.output import TRACE, OutputFolder, run_path
from fumehood_core.plan import Notice, Plan
from fumehood_core.spans import Span
from fumehood_core.tracing import Sink, Tracer
from fumehood_core.tracing.delivery import Delivery

RUN_SPAN = "run"


class RunTrace:
    def __init__(self, plan: Plan, output: OutputFolder, closing: AsyncExitStack) -> None:
        self.delivery = Delivery(os.environ[wiring.GATEWAY], plan.key, session=plan.run_id)
        sinks: list[Sink] = []
        if plan.trace != "off":
            self._file = closing.enter_context(output.create(run_path(plan.run_id, TRACE)))
            sinks.append(self._save)
        if plan.trace == "langfuse":
            closing.push_async_callback(self._finish_delivery)
            sinks.append(self._deliver)
        self.tracer = Tracer(sinks)

    def _save(self, span: Span) -> None:
        self._file.write(span.model_dump_json().encode() + b"\n")

    def _deliver(self, span: Span) -> None:
        """A run that only remembered has nothing to show that is worth starting the gateway for."""
        if self.delivery.offered or span.parent_id or span.name != RUN_SPAN:
            self.delivery.add(span)

    async def _finish_delivery(self) -> None:
        await self.delivery.close()
        if self.delivery.undelivered:
            send(Notice(message=f"{self.delivery.reason}. The whole trace is saved with the output."))
