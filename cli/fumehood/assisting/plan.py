"""Turns the lab's configuration into the assistant zone's plan."""

import hashlib

from fumehood.config.keys import load_keys
from fumehood.config.models import load_models
from fumehood.config.policies import load_policies
from fumehood.running.assignments import DEFAULT_MODEL
from fumehood.running.plan import trace_mode
from fumehood.settings import Settings
from fumehood_core.assistant.plan import AssistantPlan, ModelChoice
from fumehood_core.assistant.roster import Roster

DEFAULT_KEY = "assistant"
DEFAULT_EMBEDDING = "mock-embed"


class Chooser:
    """Refuses a model that is not set up, or that the key may not use."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.models, self.keys = load_models(settings), load_keys(settings)

    def choose(self, model: str | None = None, key: str | None = None) -> ModelChoice:
        get = self._settings.get
        payer = self.keys[key or get("ASSISTANT_KEY") or DEFAULT_KEY]
        name = payer.resolve(model or get("ASSISTANT_MODEL") or get("AGENT_MODEL") or DEFAULT_MODEL)
        self.models.require(name)
        identity = hashlib.sha256(self.models.identity(name).encode()).hexdigest()[:16]
        return ModelChoice(model=name, key=payer.secret, identity=identity, mock=self.models.is_mock(name))


def make_plan(settings: Settings, roster: Roster | None = None) -> AssistantPlan:
    chooser = Chooser(settings)
    return AssistantPlan(
        model=chooser.choose(),
        embedding=chooser.choose(settings.get("EMBEDDING_MODEL") or DEFAULT_EMBEDDING),
        index=str(settings.lab.state_folder("index")),
        policies=load_policies(settings),
        redaction_secret=settings.secret("REDACTION_SECRET"),
        roster=roster,
        trace=trace_mode(settings),
        trace_prompts=settings.is_on("TRACE_PROMPTS"),
    )
