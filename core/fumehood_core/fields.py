"""What a reader is asked to find, and the rules that its answer must pass."""

import re
from datetime import date
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, ConfigDict, Field, ValidationError, model_validator

from fumehood_core.errors import SetupError
from fumehood_core.shapes import Closed

FieldType = Literal[
    "string", "number", "integer", "money", "boolean", "date", "choice", "text", "list", "object"
]
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]

NUMERIC: tuple[FieldType, ...] = ("number", "integer", "money")

_SYNONYMS = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "array": "list"}

PersonalData = Literal["email", "phone", "card", "account"]
"""What a reader or a policy can have redacted."""


class Misfit(ValueError):
    """A mistake in a pipeline, with the keys that lead to it, so that its line can be named."""

    def __init__(self, message: str, *location: str | int) -> None:
        super().__init__(message)
        self.location = location


def _spell_out(given: Any) -> Any:
    """Turns each shorthand for a field into its long form."""
    match given:
        case None:
            return {}
        case list():
            return {"type": "choice", "options": given}
        case str() if "|" in given:
            return _spell_out([option.strip() for option in given.split("|")])
        case str() if listed := re.fullmatch(r"list of (.+?)s?", given.strip(), re.IGNORECASE):
            return {"type": "list", "items": listed[1]}
        case str():
            return _spell_out({"type": given})
        case {"type": str(name), **rest}:
            return _with_type(name.strip().lower(), rest)
        case dict() if "type" not in given:
            implied = {"options": "choice", "items": "list", "fields": "object"}
            return {"type": next((implied[key] for key in implied if key in given), "string"), **given}
    return given


def _with_type(name: str, rest: dict[Any, Any]) -> dict[str, Any]:
    name = _SYNONYMS.get(name, name)
    if name not in get_args(FieldType):
        raise Misfit(f"There is no type {name!r}. Use one of: {', '.join(get_args(FieldType))}.")
    if name == "list" and not rest.get("items"):
        rest["items"] = {key: rest.pop(key) for key in ("fields", "options") if key in rest}
    return {"type": name, **rest}


def _allow_shorthand(schema: dict[str, Any]) -> None:
    """Editors, too, should accept what `_spell_out` does."""
    schema["type"] = ["object", "string", "array", "null"]


def _well_named(fields: dict[str, "FieldSpec"]) -> dict[str, "FieldSpec"]:
    for name in fields:
        if not re.fullmatch(r"[^\W\d]\w{0,63}", name):
            raise Misfit(
                f"{name!r} cannot name a field. Use up to 64 letters, digits and _, and no digit first.", name
            )
    return fields


class FieldSpec(Closed):
    """One value to find. A list or an object passes `grounded`, `date_order` and `decimal` inward."""

    model_config = ConfigDict(coerce_numbers_to_str=True, json_schema_extra=_allow_shorthand)

    type: FieldType = "string"
    description: str | None = Field(None, description="Tells the model what is meant.")
    required: bool = Field(False, description="Without it, the item goes to review.")
    grounded: bool = Field(True, description="False: the value need not be found in the text.")
    date_order: DateOrder | None = Field(None, description="How to read 03/04/2025.")
    decimal: DecimalMark | None = Field(None, description="The decimal mark, which settles 1.234.")
    options: list[str] | None = Field(None, description="A choice's options.")
    items: "FieldSpec | None" = Field(None, description="What a list holds.")
    fields: "Fields | None" = Field(None, description="An object's fields, or those of a list's objects.")

    @model_validator(mode="before")
    @classmethod
    def _accepts_shorthand(cls, given: Any) -> Any:
        return _spell_out(given)

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        for key, owner in (("options", "choice"), ("items", "list"), ("fields", "object")):
            if self.type == owner and not getattr(self, key):
                raise Misfit(f"A field of type {owner} needs `{key}`.")
            if self.type != owner and getattr(self, key) is not None:
                raise Misfit(f"`{key}` belongs to type {owner}. Change the type, or remove it.", key)
        for key, owners in (("date_order", ("date",)), ("decimal", NUMERIC)):
            if getattr(self, key) and self.type not in (*owners, "list", "object"):
                raise Misfit(f"`{key}` does nothing for a {self.type}. Set `type: {owners[0]}`.", key)
        options = [option.strip().casefold() for option in self.options or []]
        if "" in options or len(set(options)) < len(options):
            raise Misfit("Options must differ from each other, and none may be empty.", "options")
        return self


Fields = Annotated[dict[str, FieldSpec], Field(min_length=1), AfterValidator(_well_named)]


class Check(Closed):
    """A rule for one field. A path such as `lines.amount` stands for that field in every line."""

    field: str
    min: float | date | None = None
    max: float | date | None = None
    pattern: str | None = Field(None, description="A regular expression that the whole value must match.")
    sum_of: list[str] = Field([], description="Fields that add up to this one. `-name` is subtracted.")
    tolerance: float = Field(0.01, ge=0, description="How far the sum may be off.")
    final: bool = Field(False, description="The page must not go on adding to it, as it does to a subtotal.")

    def fit(self, fields: dict[str, FieldSpec]) -> None:
        """Raises Misfit unless this rule can be applied to those fields."""
        bounds = [bound for bound in (self.min, self.max) if bound is not None]
        if not (bounds or self.pattern or self.sum_of or self.final):
            raise Misfit("This check has no rule. Give it min, max, pattern, sum_of or final.")
        for bound in bounds:
            _expect(
                fields, self.field, ("date",) if isinstance(bound, date) else NUMERIC, f"the bound {bound}"
            )
        if len(bounds) == 2 and bounds[0] > bounds[1]:  # type: ignore[operator]
            raise Misfit("min is above max, so nothing could pass. Swap them.")
        if self.pattern:
            _expect(fields, self.field, ("string", "text", "date", "integer"), "pattern")
            try:
                re.compile(self.pattern)
            except re.error as error:
                raise Misfit(f"The pattern is not a regular expression: {error}.") from error
        if self.final:
            _expect(fields, self.field, NUMERIC, "final")
        for addend in self.sum_of:
            _expect(fields, addend.removeprefix("-"), NUMERIC, "sum_of")
        if self.sum_of and _expect(fields, self.field, NUMERIC, "sum_of"):
            raise Misfit(f"A sum is compared with one value, and {self.field} is in a list. Name the total.")


def _expect(fields: dict[str, FieldSpec], path: str, types: tuple[FieldType, ...], rule: str) -> bool:
    """Raises Misfit unless the path leads to one of the types. Says whether it goes through a list."""
    spec, listed = FieldSpec(type="object", fields=fields), False
    for name in path.split("."):
        if name not in (known := spec.fields or {}):
            raise Misfit(f"There is no field {path!r}. The fields there are: {', '.join(known) or 'none'}.")
        spec = known[name]
        while spec.items:
            spec, listed = spec.items, True
    if spec.type not in types:
        raise Misfit(f"{path} has type {spec.type}, and {rule} needs one of: {', '.join(types)}.")
    return listed


def parse_extract(wanted: str) -> dict[str, FieldSpec]:
    """Reads the fields of `--extract "vendor, total:number, kind:bill|receipt"`."""
    example = 'Write it like "vendor, total:number, date:date, kind:bill|receipt".'
    fields: dict[str, Any] = {}
    for entry in filter(str.strip, re.split(r"[,;\n]", wanted)):
        label, _, shorthand = entry.partition(":")
        name = re.sub(r"[\s-]+", "_", label.strip())
        if name in fields:
            raise SetupError(f"--extract names {name!r} twice.")
        order = shorthand.strip().lower()
        is_a_date = order in get_args(DateOrder)
        fields[name] = {"type": "date", "date_order": order} if is_a_date else shorthand.strip() or None
    if not fields:
        raise SetupError(f"--extract names no field. {example}")
    try:
        return FieldSpec(type="object", fields=fields).fields or {}
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        raise SetupError(f"--extract: {cause} {example}") from error
