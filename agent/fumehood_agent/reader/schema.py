"""The JSON Schema of an answer, within what OpenAI, Anthropic and llama.cpp all accept as strict."""

import json
from typing import Any

from fumehood_core.fields import NUMERIC, FieldSpec

Schema = dict[str, Any]

_MOST_UNIONS = 16
"""Anthropic refuses a schema with more. Past it, an empty string stands in for null."""
_WORDS = frozenset(["string", "text", "date", "choice"])
_SCALARS = _WORDS | {"number", "integer", "money", "boolean"}

# No sample values: a small model gives them back as its answer.
_FORMS = {
    "string": "copied exactly as written",
    "text": "in your own words",
    "number": "a plain number",
    "integer": "a plain number with no fraction",
    "boolean": "true or false",
    "date": "as YYYY-MM-DD",
    "money": '{"amount": a plain number, "currency": its ISO 4217 code if shown}',
}
_ORDERS = {"dmy": "day", "mdy": "month", "ymd": "year"}


def answer_schema(root: FieldSpec) -> Schema:
    for never_null in (frozenset[str](), _WORDS):
        schema = _schema(root, never_null)
        if json.dumps(schema).count('"anyOf": [') <= _MOST_UNIONS:
            return schema
    return _schema(root, _SCALARS)


def form_of(spec: FieldSpec) -> str:
    """How a single value is to be written, for the schema and for the prompt alike."""
    if spec.options:
        return f"one of {json.dumps(spec.options, ensure_ascii=False)}"
    form = _FORMS[spec.type]
    if spec.date_order and spec.type == "date":
        return f"{form}; the document writes the {_ORDERS[spec.date_order]} first"
    if spec.decimal and spec.type in NUMERIC:
        return f'{form}; the document\'s decimal mark is "{spec.decimal}"'
    return form


def _schema(spec: FieldSpec, never_null: frozenset[str], *, listed: bool = False) -> Schema:
    hint = form_of(spec) if spec.type in ("text", "date") else None
    if spec.fields:
        schema = _object({name: _schema(field, never_null) for name, field in spec.fields.items()})
    elif spec.items:
        schema = {"type": "array", "items": _schema(spec.items, never_null, listed=True)}
    elif listed:
        schema = _value(spec, never_null)
    elif spec.type not in never_null:
        schema = _or_null(_value(spec, never_null))
    elif spec.type == "money":
        amount = {"type": "string", "description": _FORMS["number"]}
        schema = _object({"amount": amount, "currency": {"type": "string"}})
    else:
        options = ["true", "false"] if spec.type == "boolean" else spec.options
        schema = {"type": "string"} | ({"enum": ["", *options]} if options else {})
        hint = f'{form_of(spec)}, or "" for null'
    description = "; ".join(filter(None, (spec.description, hint)))
    return schema | {"description": description} if description else schema


def _value(spec: FieldSpec, never_null: frozenset[str]) -> Schema:
    match spec.type:
        case "string" | "text":
            return {"type": "string"}
        case "date":
            return {"type": "string", "format": "date"}
        case "choice":
            return {"type": "string", "enum": spec.options}
        case "money":
            code = {"type": "string"} if never_null else _or_null({"type": "string", "pattern": "^[A-Z]{3}$"})
            return _object({"amount": {"type": "number"}, "currency": code})
    return {"type": spec.type}


def _object(properties: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}
