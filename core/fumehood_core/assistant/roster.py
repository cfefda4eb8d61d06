"""assistant/assistants.yaml, as the host has resolved it."""

from typing import Literal

from pydantic import Field

from fumehood_core.assistant.remembering import Form
from fumehood_core.shapes import Closed

LOAD_SKILL = "load_skill"
REPLAN = "replan"
TRANSFER = "transfer_to_"
"""With an assistant's name after it. To a model these three look like tools, so no tool may be so named."""


class ModelChoice(Closed):
    """A model of the gateway, and the virtual key that pays for it."""

    model: str
    key: str = Field(repr=False)
    identity: str
    """A digest of the endpoint and model behind the name."""
    mock: bool


class Limits(Closed):
    model_calls: int = Field(12, ge=1, le=200, description="In one draft, step or answer.")
    tool_calls: int = Field(30, ge=0, le=500, description="In one draft, step or answer.")
    tool_seconds: float = Field(120, gt=0, le=3600, description="For one tool call.")
    result_characters: int = Field(24_000, ge=100, le=1_000_000, description="Of one tool's result.")
    handoffs: int = Field(4, ge=0, le=20, description="In one turn.")
    revisions: int = Field(2, ge=1, le=10, description="Of a `reflect` assistant's draft.")
    steps: int = Field(8, ge=1, le=30, description="In one plan.")
    replans: int = Field(2, ge=0, le=10, description="Plans after the first.")
    thread_tokens: int = Field(16_000, ge=100, description="Past this, the older turns are summarised.")


class Skill(Closed):
    description: str
    text: str


class Assistant(Closed):
    name: str
    type: Literal["react", "reflect", "plan_execute"]
    description: str
    prompt: str
    model: ModelChoice
    critic_model: ModelChoice
    planner_model: ModelChoice
    helper_model: ModelChoice
    """Sharpens questions, summarises threads and draws memories."""
    critic_prompt: str
    temperature: float | None
    max_tokens: int | None
    tools: list[str]
    skills: dict[str, Skill]
    sharpen: bool
    memory: list[Form]
    handoffs: list[str]
    limits: Limits


class Roster(Closed):
    entry: str
    assistants: dict[str, Assistant]
