"""Values by path, such as `total` or `lines.0.amount`."""

from collections.abc import Iterable, Iterator
from typing import Any

from fumehood_core.fields import FieldSpec
from fumehood_core.typed import Mistyped, read_currency, read_value


def leaves(spec: FieldSpec, value: Any, path: str = "") -> Iterator[tuple[str, FieldSpec, Any]]:
    """Every value, so that a person who has seen these has seen all. An empty list counts as one."""
    prefix = f"{path}." if path else ""
    if spec.fields:
        for name, inner in spec.fields.items():
            yield from leaves(inner, value[name], prefix + name)
    elif spec.items and value:
        for number, entry in enumerate(value):
            yield from leaves(spec.items, entry, f"{prefix}{number}")
    else:
        yield path, spec, value


def blank(spec: FieldSpec) -> Any:
    if spec.fields:
        return {name: blank(inner) for name, inner in spec.fields.items()}
    return [] if spec.items else None


def edited(root: FieldSpec, values: dict[str, Any], edits: Iterable[str]) -> tuple[dict[str, Any], list[str]]:
    """Applies each `path=text`, and returns the paths too. Emptied entries go last, so no number shifts."""
    paths = []
    for edit in edits:
        path, is_edit, text = edit.partition("=")
        if not is_edit:
            raise Mistyped(f"{edit!r} has no value. Write FIELD=VALUE, such as total=12.50.")
        spelt: list[str] = []
        try:
            values = _with(root, values, [step.strip() for step in path.split(".")], text, spelt)
        except Mistyped as error:
            raise Mistyped(f"{path.strip()}: {error}") from error
        paths.append(".".join(spelt))
    return _pruned(root, values), paths


def _with(spec: FieldSpec, value: Any, steps: list[str], text: str, spelt: list[str]) -> Any:
    if not steps:
        return _whole(spec, value, text)
    step, *rest = steps
    if spec.fields:
        name = _field_called(step, spec.fields)
        spelt.append(name)
        return value | {name: _with(_inside(spec, spec.fields[name]), value[name], rest, text, spelt)}
    if spec.items:
        if step not in map(str, range(len(value) + 1)):
            raise Mistyped(f"Entries are numbered from 0, and {len(value)} adds a new one.")
        spelt.append(step)
        number = int(step)
        entry = value[number] if number < len(value) else blank(spec.items)
        return [
            *value[:number],
            _with(_inside(spec, spec.items), entry, rest, text, spelt),
            *value[number + 1 :],
        ]
    if spec.type == "money" and steps == ["amount"]:
        return read_value(spec, text, value)
    if spec.type == "money" and steps == ["currency"]:
        if value is None:
            raise Mistyped("Give the amount first.")
        return value | {"currency": read_currency(text)}
    raise Mistyped(f"A {spec.type} has no part called {step!r}.")


def _whole(spec: FieldSpec, value: Any, text: str) -> Any:
    if not text.strip():
        return blank(spec)
    if spec.fields:
        raise Mistyped(f"Set one of its parts: add .{' or .'.join(spec.fields)} to the name.")
    if not spec.items:
        return read_value(spec, text, value)
    if spec.items.fields or spec.items.items:
        example = ".".join(["", "0", *list(spec.items.fields or ["0"])[:1]])
        raise Mistyped(f"Set one value of one entry: add, say, {example} to the name.")
    return [read_value(_inside(spec, spec.items), entry, None) for entry in text.split(";")]


def _field_called(typed: str, fields: dict[str, FieldSpec]) -> str:
    alike = [name for name in fields if name.casefold() == typed.casefold()]
    if typed not in fields and len(alike) != 1:
        raise Mistyped(f"There is no field {typed!r}. There are: {', '.join(fields)}.")
    return typed if typed in fields else alike[0]


def _inside(outer: FieldSpec, inner: FieldSpec) -> FieldSpec:
    habits = {"decimal": inner.decimal or outer.decimal, "date_order": inner.date_order or outer.date_order}
    return inner.model_copy(update=habits)


def _pruned(spec: FieldSpec, value: Any) -> Any:
    if spec.fields:
        return {name: _pruned(inner, value[name]) for name, inner in spec.fields.items()}
    if spec.items:
        entries = (_pruned(spec.items, entry) for entry in value)
        return [entry for entry in entries if entry != blank(spec.items)]
    return value
