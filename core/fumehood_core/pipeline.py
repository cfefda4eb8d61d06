"""The shape of `agent/pipeline.yaml`."""

import fnmatch
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from fumehood_core.fields import Check, Fields, Misfit, PersonalData
from fumehood_core.kinds import Kind
from fumehood_core.limits import Limits
from fumehood_core.plugins.catalogue import fields_of, kinds, kinds_with_text, measuring_tools
from fumehood_core.shapes import Closed

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class BaseSpecialist(Closed):
    kinds: list[Kind] = Field([], description="The kinds that start here. None, if only handed items.")
    prompt: str = Field(min_length=1, description="The specialist's role.")
    model: str | None = Field(None, description="A name from gateway/config.yaml. Default: the run's.")
    key: str | None = Field(None, description="A name from gateway/agents.yaml. Default: the run's.")
    temperature: float | None = Field(None, ge=0, le=2)
    summary: str | None = Field(None, description='A template for the summary, such as "{width} wide".')
    then: str | None = Field(None, description="The specialist that gets the item next.")

    def successors(self) -> dict[tuple[str, ...], str]:
        """The specialists that it may hand an item to, by the keys that name them."""
        return {("then",): self.then} if self.then else {}

    @model_validator(mode="after")
    def _knows_its_kinds(self) -> Self:
        for number, kind in enumerate(self.kinds):
            if kind not in kinds():
                fix = f"Install its plugin, or use one of: {', '.join(kinds())}."
                raise Misfit(f"There is no kind {kind!r}. {fix}", "kinds", number)
        return self

    def _check_summary(self, known: Collection[str]) -> None:
        for name in _PLACEHOLDER.findall(self.summary or ""):
            if name not in known:
                raise Misfit(f"The summary cannot use {{{name}}}. It can use: {', '.join(known)}.", "summary")


class Blind(BaseSpecialist):
    """Has tools, and sees only the numbers and enumerated values that they return."""

    type: Literal["blind"] = "blind"
    tools: list[str] = Field(min_length=1, description="The sandbox tools that it may call.")
    max_tokens: int = Field(1024, gt=0, description="The cap on output tokens in each call.")

    @model_validator(mode="before")
    @classmethod
    def _is_not_a_reader(cls, given: Any) -> Any:
        if isinstance(given, dict) and "fields" in given:
            raise Misfit("Only a reader has fields. Add `type: reader`.", "fields")
        return given

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        for number, tool in enumerate(self.tools):
            if tool not in measuring_tools():
                known = ", ".join(measuring_tools())
                raise Misfit(f"There is no tool {tool!r}. Use one of: {known}.", "tools", number)
        self._check_summary(dict.fromkeys(name for tool in self.tools for name in fields_of(tool)))
        return self


class Route(Closed):
    field: str = Field(description="A choice field of this reader.")
    to: dict[str, str] = Field(description="The next specialist, by option. Other options go to `then`.")

    def chosen_by(self, values: dict[str, Any]) -> str | None:
        return self.to.get(str(values.get(self.field)))


class Reader(BaseSpecialist):
    """Sees one item's text or picture, and has no tools."""

    type: Literal["reader"]
    fields: Fields = Field(description="What to find, by name.")
    checks: list[Check] = Field([], description="Rules that send an item to review when they fail.")
    many: bool = Field(False, description="One file may give several rows.")
    vision: bool = Field(False, description="Show photos and scanned pages to the model as pictures.")
    redact: list[PersonalData] = Field([], description="What the model sees only as a placeholder.")
    flag_injections: bool = Field(False, description="Send an item to review if it seems to address a model.")
    route: Route | None = None
    part_characters: int = Field(48_000, ge=500, description="A longer text is read in parts.")
    max_tokens: int = Field(4096, gt=0, description="The cap on output tokens in each call.")

    def successors(self) -> dict[tuple[str, ...], str]:
        routes = self.route.to if self.route else {}
        return super().successors() | {("route", "to", option): name for option, name in routes.items()}

    @model_validator(mode="before")
    @classmethod
    def _has_no_tools(cls, given: Any) -> Any:
        if isinstance(given, dict) and "tools" in given:
            raise Misfit("A reader sees the file's text, so it may have no tools. Remove them.", "tools")
        return given

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        for number, kind in enumerate(self.kinds):
            if kind not in kinds_with_text():
                hint = "Remove it: an archive's members become items of their own."
                raise Misfit(f"The kind {kind} has no text to read. {hint}", "kinds", number)
        for number, check in enumerate(self.checks):
            try:
                check.fit(self.fields)
            except Misfit as misfit:
                raise Misfit(str(misfit), "checks", number) from misfit
        if "rows" in self.fields and self.fields["rows"].items:
            message = "A list named rows is how `many: true` answers. Use that, or another name."
            raise Misfit(message, "fields", "rows")
        if self.redact and self.vision:
            raise Misfit("A picture cannot be redacted. Remove `vision` or `redact`.", "vision")
        if self.route:
            self._check_route(self.route)
        self._check_summary(self.fields)
        return self

    def _check_route(self, route: Route) -> None:
        if self.many:
            raise Misfit(
                "With `many`, a file has no one choice to route by. Route in an earlier reader.", "route"
            )
        choices = {name: spec.options for name, spec in self.fields.items() if spec.options}
        if route.field not in choices:
            known = ", ".join(choices) or "none yet, so add one"
            raise Misfit(
                f"{route.field!r} is not a choice field. This reader has: {known}.", "route", "field"
            )
        for option in route.to:
            if option not in choices[route.field]:
                known = ", ".join(choices[route.field])
                raise Misfit(
                    f"{route.field} has no option {option!r}. It has: {known}.", "route", "to", option
                )


def _type_of(specialist: Any) -> Any:
    if isinstance(specialist, dict):
        return specialist.get("type", "blind")
    return getattr(specialist, "type", "blind")


Specialist = Annotated[
    Annotated[Blind, Tag("blind")] | Annotated[Reader, Tag("reader")],
    Discriminator(
        _type_of,
        custom_error_type="specialist_type",
        custom_error_message="A specialist's type is blind or reader",
    ),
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

    @model_validator(mode="after")
    def _each_kind_starts_in_one_place(self) -> Self:
        claimed: dict[Kind, str] = {}
        for name, specialist in self.specialists.items():
            for kind in specialist.kinds:
                if claimed.setdefault(kind, name) != name:
                    fix = f"Keep it in one of them; `then: {name}` hands an item on."
                    message = f"Both {claimed[kind]} and {name} claim the kind {kind}. {fix}"
                    raise Misfit(message, "specialists", name, "kinds")
        return self

    @model_validator(mode="after")
    def _every_journey_ends(self) -> Self:
        senders: dict[str, list[str]] = {name: [] for name in self.specialists}
        for name, specialist in self.specialists.items():
            for keys, successor in specialist.successors().items():
                if successor not in senders:
                    message = f"There is no specialist {successor!r}. There are: {', '.join(senders)}."
                    raise Misfit(message, "specialists", name, *keys)
                senders[successor].append(name)
        try:
            TopologicalSorter(senders).prepare()
        except CycleError as error:
            circle = error.args[1]
            message = f"An item would go round for ever: {' -> '.join(circle)}. Remove one `then` or route."
            raise Misfit(message, "specialists", circle[0]) from error
        for name, specialist in self.specialists.items():
            if not specialist.kinds and not senders[name]:
                message = f"No item can reach {name}. Give it `kinds`, or name it in a `then` or a route."
                raise Misfit(message, "specialists", name)
        return self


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
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "unknown" if value is None else str(value)


def exclusion_test(exclude: Iterable[str]) -> Callable[[str], object]:
    """Whether a name or an ID is on this `exclude` list."""
    return re.compile("|".join(fnmatch.translate(each.rstrip("/")) for each in exclude) or "(?!)").match
