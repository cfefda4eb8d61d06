"""Turns the lab's configuration into the assistant zone's plan."""

import hashlib

from fumehood.config.keys import KEYS_FILE, Key, load_keys
from fumehood.config.models import load_models
from fumehood.config.policies import load_policies
from fumehood.running.assignments import DEFAULT_MODEL
from fumehood.running.plan import trace_mode
from fumehood.settings import Settings
from fumehood_core.assistant.plan import AssistantPlan, ModelChoice
from fumehood_core.assistant.roster import Roster
from fumehood_core.errors import SetupError

DEFAULT_KEY = "assistant"
DEFAULT_EMBEDDING = "mock-embed"
_NO_KEY = f"""\
Search and the assistants have a key of their own. Add this under `keys:` in {KEYS_FILE}:
  {DEFAULT_KEY}:
    env: ASSISTANT_GATEWAY_KEY
    models: [{{models}}]
    tools: []
    max_budget: 10
    budget_duration: 1d"""


class Chooser:
    """Refuses a model that is not set up, or that the key may not use."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.models, self.keys = load_models(settings), load_keys(settings)
        self.embedding = settings.get("EMBEDDING_MODEL") or DEFAULT_EMBEDDING
        self._default = settings.get("ASSISTANT_MODEL") or settings.get("AGENT_MODEL") or DEFAULT_MODEL

    def payer(self, key: str | None) -> Key:
        key = key or self._settings.get("ASSISTANT_KEY") or DEFAULT_KEY
        if key == DEFAULT_KEY and key not in self.keys.by_name:
            raise SetupError(_NO_KEY.format(models=f"{self._default}, {self.embedding}"))
        return self.keys[key]

    def choose(self, model: str | None = None, key: str | None = None) -> ModelChoice:
        payer, wanted = self.payer(key), model or self._default
        name = payer.resolve(wanted, "EMBEDDING_MODEL" if wanted == self.embedding else "--model")
        self.models.require(name)
        identity = hashlib.sha256(self.models.identity(name).encode()).hexdigest()[:16]
        return ModelChoice(model=name, key=payer.secret, identity=identity, mock=self.models.is_mock(name))


def make_plan(settings: Settings, roster: Roster | None = None) -> AssistantPlan:
    chooser = Chooser(settings)
    return AssistantPlan(
        model=chooser.choose(),
        embedding=chooser.choose(chooser.embedding),
        index=str(settings.lab.state_folder("index")),
        policies=load_policies(settings),
        redaction_secret=settings.secret("REDACTION_SECRET"),
        roster=roster,
        trace=trace_mode(settings),
        trace_prompts=settings.is_on("TRACE_PROMPTS"),
    )
