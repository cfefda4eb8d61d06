"""Resolves each specialist's model, key and recipe, and refuses what its key may not use."""

import hashlib
import json
from dataclasses import dataclass

from fumehood.config.keys import KEYS_FILE, Key, Keys
from fumehood.config.models import Models
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.kinds import EXTRACT_TOOL, KINDS_WITH_MEMBERS, RENDER_TOOL, UNPACK_TOOL
from fumehood_core.limits import Limits
from fumehood_core.parser_version import ocr_installed, parser_version
from fumehood_core.pipeline import Blind, Pipeline, Reader
from fumehood_core.plan import Assignment
from fumehood_core.tenants import DEFAULT_TENANT

RECIPE_VERSION = 1
"""Raise this with any change to our own prompts or evidence rules that gives some file another answer."""

DEFAULT_KEY = "pipeline"
DEFAULT_MODEL = "mock-model"

# These say who gets an item and who pays. The model counts by its identity, and not by its name.
_NOT_RECIPE = {"key", "kinds", "then", "route", "model"}


def parser_recipe(limits: Limits) -> str:
    return _digest(parser_version(), ocr_installed(), limits.model_dump(exclude={"model_seconds"}))


@dataclass(frozen=True)
class Assigner:
    settings: Settings
    models: Models
    keys: Keys
    parser_recipe: str
    model: str | None = None
    key: str | None = None

    def key_of(self, specialist: Blind | Reader | None = None) -> Key:
        return self.keys[(specialist and specialist.key) or self.key or DEFAULT_KEY].for_the_agent()

    def model_of(self, specialist: Blind | Reader) -> str:
        wanted = specialist.model or self.model or self.settings.get("AGENT_MODEL") or DEFAULT_MODEL
        model = self.key_of(specialist).resolve(wanted)
        self.models.require(model)
        return model

    def require_tools(self, name: str, specialist: Blind | Reader) -> None:
        key = self.key_of(specialist)
        if isinstance(specialist, Blind):
            tools = specialist.tools
        else:
            tools = [EXTRACT_TOOL, RENDER_TOOL] if specialist.vision else [EXTRACT_TOOL]
        _require(key, tools, f"which the specialist {name!r} needs")

    def require_unpacking(self, pipeline: Pipeline) -> None:
        """A pipeline that expects no archive or mail may do without: one that turns up fails alone."""
        kinds = {kind for specialist in pipeline.specialists.values() for kind in specialist.kinds}
        if pipeline.unpack and kinds & set(KINDS_WITH_MEMBERS):
            _require(self.key_of(), [UNPACK_TOOL], "which opens archives and mail unless `unpack: false`")

    def assign(self, name: str, specialist: Blind | Reader) -> Assignment:
        key, model = self.key_of(specialist), self.model_of(specialist)
        self.require_tools(name, specialist)
        mock = self.models.is_mock(model)
        # Defaults are left out, so that a release which adds a setting makes nobody pay again.
        definition = specialist.model_dump(mode="json", exclude=_NOT_RECIPE, exclude_defaults=True)
        identity = self.models.identity(model), mock and self.settings.is_on("MOCK_OBEY")
        # Else a remembered answer would tell one tenant that another has the same file.
        tenant = {self.settings.lab.tenant} - {DEFAULT_TENANT}
        return Assignment(
            name=name,
            specialist=specialist,
            model=model,
            mock=mock,
            key_name=key.name,
            key=key.secret,
            recipe=_digest(RECIPE_VERSION, definition, identity, self.parser_recipe, *tenant),
        )


def _require(key: Key, tools: list[str], need: str) -> None:
    if refused := [tool for tool in tools if not key.allows_tool(tool)]:
        raise SetupError(
            f"The key {key.name!r} may not use the tool {refused[0]}, {need}. "
            f"Choose another key with --key, or add the tool to this one in {KEYS_FILE}."
        )


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
