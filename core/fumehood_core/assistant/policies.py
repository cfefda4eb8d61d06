"""assistant/policies.yaml: what each tenant and role may do."""

from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.conditions import Condition
from fumehood_core.shapes import Closed


class Policy(Closed):
    """All the rules that apply to one caller."""

    filters: list[Condition] = []

    def allows_tool(self, name: str) -> bool:
        return True


class Policies(Closed):
    def of(self, caller: Caller) -> Policy:
        return Policy()
