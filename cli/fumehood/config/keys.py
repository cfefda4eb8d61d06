"""Reads gateway/agents.yaml: the virtual keys and their limits."""

import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from fumehood.config.yaml_file import load_yaml
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.outside import is_among, is_outside
from fumehood_core.shapes import Closed, Limiting
from fumehood_kb.keys import MOST_USD, KeyDefinition, Rights, apply_keys, hash_secret, to_nanos

if TYPE_CHECKING:
    from psycopg import Connection

KEYS_FILE = "gateway/agents.yaml"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "mo": 30 * 86400}


def _seconds(duration: str) -> int:
    found = re.fullmatch(r"([1-9]\d{0,4}) ?([a-z]+)", duration.strip().lower())
    if not found or found[2] not in _SECONDS:
        raise ValueError(f"write a whole number and one of {', '.join(_SECONDS)}, such as 1d")
    return int(found[1]) * _SECONDS[found[2]]


class KeyEntry(Limiting):
    env: str = Field(pattern=r"^[A-Za-z_]\w*$", description="The variable that holds the secret.")
    models: list[str]
    aliases: dict[str, str] = {}
    tools: list[str] | None = None
    max_budget: float | None = Field(None, ge=0, le=MOST_USD)
    budget_duration: str | None = None
    rpm_limit: PositiveInt | None = None
    tpm_limit: PositiveInt | None = None
    max_parallel_requests: PositiveInt | None = None

    @field_validator("budget_duration")
    @classmethod
    def _is_a_duration(cls, duration: str) -> str:
        _seconds(duration)
        return duration

    @field_validator("tools")
    @classmethod
    def _without_the_server(cls, tools: list[str]) -> list[str]:
        """The gateway lists `process_pdf` as `sandbox-process_pdf`; either spelling will do."""
        return [tool.removeprefix("sandbox-") for tool in tools]

    @field_validator("tools")
    @classmethod
    def _stay_on_one_side(cls, tools: list[str]) -> list[str]:
        for tool in tools:
            if "*" in tool and not re.fullmatch(r"\w+-\*", tool):
                raise ValueError(
                    f"{tool!r}: a `*` can only stand for all of an outside server, as in fetch-*"
                )
        if len({is_outside(tool) for tool in tools}) > 1:
            raise ValueError(
                "a key with the sandbox's tools goes to the pipeline's agent, which must have no route out. "
                "Grant the outside tools (SERVER-tool) to a key of their own, such as `assistant`"
            )
        return tools

    @model_validator(mode="after")
    def _aliases_stay_within_models(self) -> Self:
        for alias, model in self.aliases.items():
            if model not in self.models:
                raise ValueError(f"the alias {alias!r} stands for {model!r}: add that to `models`")
        return self


class KeysFile(Closed):
    keys: dict[str, KeyEntry]


@dataclass(frozen=True)
class Key:
    name: str
    entry: KeyEntry
    settings: Settings

    @property
    def secret(self) -> str:
        secret = self.settings.secret(self.entry.env, prefix="sk-")
        if not re.fullmatch(r"[!-~]+", secret):
            raise SetupError(
                f"{self.entry.env} must be ASCII with no spaces. Remove it, and a new secret is generated."
            )
        return secret

    def rotate(self) -> None:
        """The old secret stops working when the keys are next applied."""
        if os.environ.get(self.entry.env):
            raise SetupError(f"{self.entry.env} is set in the environment. Change it there, or unset it.")
        self.settings.save({self.entry.env: ""})

    def resolve(self, model: str, chosen_by: str = "--model") -> str:
        """The gateway's name for `model`, which may be an alias."""
        target = self.entry.aliases.get(model, model)
        if target not in self.entry.models:
            allowed = ", ".join([*self.entry.models, *self.entry.aliases]) or "none"
            raise SetupError(
                f"The key {self.name!r} may not use the model {model!r}. It may use: {allowed}. "
                f"Choose one with {chosen_by}, or add it to the key in {KEYS_FILE}."
            )
        return target

    def allows_tool(self, tool: str) -> bool:
        """A key with no `tools` has the sandbox's, and nothing outside."""
        if is_outside(tool):
            return is_among(tool, self.entry.tools or ())
        return self.entry.tools is None or tool in self.entry.tools

    def for_the_agent(self) -> Self:
        if any(map(is_outside, self.entry.tools or ())):
            raise SetupError(
                f"The key {self.name!r} has outside tools, and a run's agent must have no route out. "
                "Choose another key."
            )
        return self

    def definition(self) -> KeyDefinition:
        entry = self.entry
        return KeyDefinition(
            name=self.name,
            secret_hash=hash_secret(self.secret),
            rights=Rights(**entry.model_dump(exclude={"env", "max_budget", "budget_duration"})),
            budget=None if entry.max_budget is None else to_nanos(entry.max_budget),
            period_seconds=_seconds(entry.budget_duration) if entry.budget_duration else None,
        )


@dataclass(frozen=True)
class Keys:
    by_name: dict[str, Key]

    def __getitem__(self, name: str) -> Key:
        if name not in self.by_name:
            raise SetupError(f"There is no key {name!r}. {KEYS_FILE} has: {', '.join(self.by_name)}.")
        return self.by_name[name]

    def apply(self, conn: "Connection[Any]") -> dict[str, str]:
        """Creates, updates and revokes. Returns what happened to each key that changed."""
        owners: dict[str, str] = {}
        for key in self.by_name.values():
            if (owner := owners.setdefault(key.secret, key.name)) != key.name:
                raise SetupError(
                    f"The keys {owner!r} and {key.name!r} have the same secret. "
                    f"Give each its own `env` in {KEYS_FILE}, with its own value."
                )
        return apply_keys(conn, [key.definition() for key in self.by_name.values()])


def load_keys(settings: Settings) -> Keys:
    entries = load_yaml(settings.lab.file(KEYS_FILE), KeysFile).keys
    return Keys({name: Key(name, entry, settings) for name, entry in entries.items()})
