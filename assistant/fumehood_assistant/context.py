"""One caller's view of the zone. Whatever touches files, threads or memories takes one of these."""

from dataclasses import dataclass
from functools import cached_property

from fumehood_assistant.errors import Refusal
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.policies import Policy
from fumehood_core.errors import SetupError


@dataclass(frozen=True)
class Context:
    zone: Zone
    caller: Caller
    thread_id: str | None = None

    @cached_property
    def policy(self) -> Policy:
        try:
            return self.zone.plan.policies.of(self.caller)
        except SetupError as error:
            raise Refusal(403, "no_policy", str(error)) from error
