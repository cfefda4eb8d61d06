"""What the agent can reach. Clients are made at first use, so a remembered run loads none of them."""

import os
from contextlib import AsyncExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from fumehood_core import wiring
from fumehood_core.plan import Plan
from fumehood_core.records import NO_USAGE
from fumehood_core.tracing import Tracer
from fumehood_kb.memory import Memory

if TYPE_CHECKING:
    from fumehood_agent.models import Models
    from fumehood_core.sandbox import Sandbox


class Services:
    def __init__(self, plan: Plan, tracer: Tracer, closing: AsyncExitStack) -> None:
        self.plan = plan
        self.tracer = tracer
        self.spent = NO_USAGE
        self.memory = Memory(os.environ.get(wiring.MEMORY_URL), plan.run_id, plan.tenant)
        self._closing = closing
        closing.push_async_callback(self.memory.close)

    def wake(self) -> None:
        from fumehood_core.addresses import wake

        wake(os.environ[wiring.GATEWAY])

    @cached_property
    def models(self) -> "Models":
        from fumehood_agent.models import Models

        models = Models(self.plan, os.environ[wiring.GATEWAY])
        self._closing.push_async_callback(models.close)
        return models

    @cached_property
    def sandbox(self) -> "Sandbox":
        from fumehood_core.sandbox import Sandbox

        door, token = os.environ[wiring.UPLOAD_DOOR], os.environ[wiring.UPLOAD_TOKEN]
        return self._closing.push_async_exit(
            Sandbox(
                os.environ[wiring.GATEWAY], door, token, self.plan.limits, os.environ.get(wiring.SANDBOX_PASS)
            )
        )
