"""The shape of `agent/pipeline.yaml`."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from fumehood_core.fields import Check, FieldSpec
from fumehood_core.kinds import Kind
from fumehood_core.limits import Limits
from fumehood_core.shapes import Closed


class BaseSpecialist(Closed):
    kinds: list[Kind] = Field([], description="The kinds that start here. None, if only handed items.")
    prompt: str = Field(min_length=1, description="The specialist's role.")
    model: str | None = Field(None, description="A name from gateway/config.yaml. Default: the run's.")
    key: str | None = Field(None, description="A name from gateway/agents.yaml. Default: the run's.")
    temperature: float | None = Field(None, ge=0, le=2)
    summary: str | None = Field(None, description='A template for the summary, such as "{width} wide".')
    then: str | None = Field(None, description="The specialist that gets the item next.")


class Blind(BaseSpecialist):
    """Has tools, and sees only the numbers and enumerated values that they return."""

    type: Literal["blind"] = "blind"
    tools: list[str] = Field(min_length=1, description="The sandbox tools that it may call.")
    max_tokens: int = Field(1024, gt=0, description="The cap on output tokens in each call.")


class Route(Closed):
    field: str = Field(description="A choice field of this reader.")
    to: dict[str, str] = Field(description="The next specialist, by option. Other options go to `then`.")


class Reader(BaseSpecialist):
    """Sees one item's text or picture, and has no tools."""

    type: Literal["reader"]
    fields: dict[str, FieldSpec] = Field(min_length=1)
    checks: list[Check] = Field([], description="Rules that send an item to review when they fail.")
    many: bool = Field(False, description="One file may give several rows.")
    vision: bool = Field(False, description="Show photos and scanned pages to the model as pictures.")
    route: Route | None = None
    part_characters: int = Field(48_000, ge=500, description="A longer text is read in parts.")
    max_tokens: int = Field(4096, gt=0, description="The cap on output tokens in each call.")


def _type_of(specialist: Any) -> Any:
    if isinstance(specialist, dict):
        return specialist.get("type", "blind")
    return getattr(specialist, "type", "blind")


Specialist = Annotated[
    Annotated[Blind, Tag("blind")] | Annotated[Reader, Tag("reader")], Discriminator(_type_of)
]

DEFAULT_EXCLUDE = [
    ".git",
    ".hg",
    ".svn",
    ".venv",
    ".fumehood",
    ".env",
    "__pycache__",
    "node_modules",
    ".DS_Store",
    "Thumbs.db",
]


class Pipeline(Closed):
    specialists: dict[str, Specialist] = Field(min_length=1)
    exclude: list[str] = Field(DEFAULT_EXCLUDE, description="Patterns for names, or IDs, to leave out.")
    unpack: bool = Field(True, description="Make items of archives' members and mails' attachments.")
    limits: Limits = Limits()


_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def fill_summary(template: str, result: Mapping[str, Any]) -> str:
    """Replaces each `{name}`. Unlike `str.format`, it reaches no attribute and takes no format."""
    return _PLACEHOLDER.sub(lambda found: spell_value(result.get(found[1])), template)


def spell_value(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(spell_value(part) for part in value.values() if part is not None)
    if isinstance(value, list):
        return ", ".join(map(spell_value, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "unknown" if value is None else str(value)
