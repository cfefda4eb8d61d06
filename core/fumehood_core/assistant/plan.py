"""What the host resolves for the assistant zone. It is the zone's first request."""

from typing import Literal

from pydantic import Field

from fumehood_core.assistant.channel import Request
from fumehood_core.assistant.policies import Policies
from fumehood_core.assistant.roster import Roster
from fumehood_core.shapes import Closed


class ModelChoice(Closed):
    """A model of the gateway, and the virtual key that pays for it."""

    model: str
    key: str = Field(repr=False)
    identity: str
    """A digest of the endpoint and model behind the name."""
    mock: bool


class AssistantPlan(Request[None]):
    model: ModelChoice
    """For whatever names no model of its own."""
    embedding: ModelChoice
    index: str
    """The folder of indexes, as the zone sees it. Each tenant's is in a folder of that name."""
    policies: Policies
    roster: Roster | None = None
    """None for a command that needs no assistant."""
    trace: Literal["off", "local", "langfuse"] = "off"
    trace_prompts: bool = False
