"""Puts a person's word above the model's. The agent and `review` both use this, so they agree."""

import re
from collections.abc import Mapping
from typing import Any

from fumehood_core.fields import FieldSpec
from fumehood_core.records import Answer, Correction, Doubt, Problem, Record

_SET_ASIDE = ("status", "result", "evidence", "summary", "error", "doubts")


def corrected(record: Record, correction: Correction, fields: Mapping[str, FieldSpec]) -> Record:
    """`fields` are what the pipeline asks of this item now; the correction may be older than they are."""
    asked = {name: value for name, value in correction.values.items() if name in fields}
    outdated = [name for name in asked if not fits(fields[name], asked[name])]
    if values := {name: value for name, value in asked.items() if name not in outdated}:
        record = _overlaid(record, correction, values, covers_all=len(values) == len(fields))
    for name in outdated:
        message = f"{name}: the field has changed since a person reviewed it, so their value is not used"
        record = doubted(record, Doubt(field=name, code="correction_outdated", message=message))
    return record


def uncorrected(record: Record) -> Record:
    """As the model left it."""
    before = record.uncorrected or record
    restored = {name: getattr(before, name) for name in _SET_ASIDE}
    return record.model_copy(update=restored | {"correction": None, "overruled": {}, "uncorrected": None})


def doubted(record: Record, doubt: Doubt) -> Record:
    """With one more doubt, which `uncorrected` takes away again."""
    doubts = [doubt, *record.doubts]
    verdict = {} if record.status == "error" else _verdict(doubts)
    return _changed(record, {"doubts": doubts, **verdict})


def fits(spec: FieldSpec, value: Any) -> bool:
    """Whether a reader could have given this value for this field."""
    if spec.fields:
        return (
            isinstance(value, dict)
            and value.keys() == spec.fields.keys()
            and all(fits(inner, value[name]) for name, inner in spec.fields.items())
        )
    if spec.items:
        return isinstance(value, list) and all(fits(spec.items, entry) for entry in value)
    match spec.type, value:
        case (_, None) | ("string" | "text", str()) | ("boolean", bool()):
            return True
        case ("number", int() | float()) | ("integer", int()):
            return not isinstance(value, bool)
        case "money", {"amount": int() | float(), "currency": str() | None, **rest}:
            return not rest
        case "date", str():
            return bool(re.fullmatch(r"\d{4}-\d\d-\d\d", value))
    return value in (spec.options or [])


def top_of(path: str) -> str:
    return path.partition(".")[0]


def _overlaid(record: Record, correction: Correction, values: dict[str, Any], *, covers_all: bool) -> Record:
    result = record.result or {}
    differing = [name for name, value in values.items() if result.get(name) != value]
    merged = result | values
    doubts = [
        doubt
        for doubt in record.doubts
        if not covers_all and (doubt.field is None or top_of(doubt.field) not in values)
    ]
    evidence = {
        path: found
        for path, found in record.evidence.items()
        if top_of(path) not in differing or value_at(result, path) == value_at(merged, path)
    }
    still_fails = record.status in ("error", "skipped") and not covers_all
    changes = {
        "result": merged,
        "evidence": evidence,
        "summary": None if differing else record.summary,  # it would repeat the value that was wrong
        "doubts": doubts,
        "correction": correction,
        "overruled": {name: result.get(name) for name in differing},
    }
    return _changed(record, changes if still_fails else changes | _verdict(doubts))


def _changed(record: Record, changes: dict[str, Any]) -> Record:
    before = record.uncorrected or Answer(**{name: getattr(record, name) for name in _SET_ASIDE})
    return record.model_copy(update=changes | {"uncorrected": before})


def _verdict(doubts: list[Doubt]) -> dict[str, Any]:
    if not doubts:
        return {"status": "ok", "error": None}
    return {"status": "review", "error": Problem(code=doubts[0].code, message=doubts[0].message)}


def value_at(value: Any, path: str) -> Any:
    for step in path.split("."):
        if isinstance(value, list):
            value = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value
