"""What the host resolves for the assistant zone. It is the zone's first request."""

from typing import Literal

from pydantic import Field

from fumehood_core.assistant.channel import Request
from fumehood_core.assistant.policies import Policies
from fumehood_core.assistant.roster import ModelChoice as ModelChoice
from fumehood_core.assistant.roster import Roster


class AssistantPlan(Request[None]):
    model: ModelChoice
    """For whatever names no model of its own."""
    embedding: ModelChoice
    index: str
    """The folder of indexes, as the zone sees it. Each tenant's is in a folder of that name."""
    policies: Policies
    redaction_secret: str = Field("", repr=False)
    """Makes the placeholders, so that they agree across workers and restarts."""
    roster: Roster | None = None
    """None for a command that needs no assistant."""
    trace: Literal["off", "local", "langfuse"] = "off"
    trace_prompts: bool = False
