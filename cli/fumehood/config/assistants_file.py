"""The shape of assistant/assistants.yaml, as people write it."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from fumehood_core.assistant.remembering import Form
from fumehood_core.assistant.roster import Limits
from fumehood_core.shapes import Closed

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,47}$")]
_AS_A_WORD = BeforeValidator(
    lambda word: word.strip().lower().replace("-", "_") if isinstance(word, str) else word
)


class Defaults(Closed):
    model: str | None = Field(
        None, description="A model of gateway/config.yaml, for each role that names none."
    )
    critic_model: str | None = Field(None, description="Reviews the drafts of a `reflect` assistant.")
    planner_model: str | None = Field(None, description="Plans for a `plan_execute` assistant.")
    helper_model: str | None = Field(None, description="Sharpens, summarises and draws memories.")
    key: str | None = Field(None, description="The key of gateway/agents.yaml that pays.")
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int | None = Field(None, ge=1, description="The cap on each of the assistant's own replies.")
    limits: Limits = Limits()


class AssistantEntry(Defaults):
    type: Annotated[Literal["react", "tool_call", "reflect", "plan_execute"], _AS_A_WORD] = "react"
    description: str = Field("", description="Tells other assistants when to hand over to this one.")
    prompt: str | None = None
    prompt_file: str | None = Field(None, description="In the lab, and relative to this file.")
    critic_prompt: str = Field("", description="What the critic of a `reflect` assistant should look for.")
    skills: list[str] = Field([], description="Markdown files, which the model loads when it needs them.")
    tools: list[str] = []
    sharpen: bool = Field(False, description="A model first restates the user's message as a clear request.")
    memory: list[Annotated[Form, _AS_A_WORD]] = []
    handoffs: list[str] = Field([], description="The assistants that this one may pass the conversation to.")

    @field_validator("skills", "tools", "memory", "handoffs", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        return [] if value is None else [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if bool(self.prompt) == bool(self.prompt_file):
            raise ValueError("give it either `prompt` or `prompt_file`")
        for key, type in {
            "critic_model": "reflect",
            "critic_prompt": "reflect",
            "planner_model": "plan_execute",
        }.items():
            if getattr(self, key) and self.type != type:
                raise ValueError(f"`{key}` needs `type: {type}`. Add that, or remove it")
        return self


class AssistantsFile(Closed):
    entry: str | None = Field(None, description="Who gets a new thread. By default, the first.")
    defaults: Defaults = Defaults()
    assistants: dict[Name, AssistantEntry] = Field(min_length=1)

    @field_validator("defaults", mode="before")
    @classmethod
    def _may_be_all_comments(cls, value: object) -> object:
        return {} if value is None else value

    @field_validator("assistants")
    @classmethod
    def _can_be_told_apart(cls, assistants: dict[str, AssistantEntry]) -> dict[str, AssistantEntry]:
        if len({name.lower() for name in assistants}) < len(assistants):
            raise ValueError("two names differ only in letter case, which `@name` ignores. Rename one")
        return assistants
