"""Puts a person's word above the model's."""

from collections.abc import Collection

from fumehood_core.records import Correction, Doubt, Problem, Record


def corrected(record: Record, correction: Correction, fields: Collection[str]) -> Record:
    """`fields` are what the pipeline asks of this item now; the correction may be older than they are."""
    values = {name: value for name, value in correction.values.items() if name in fields}
    covers_all = len(values) == len(fields)
    if not values or (record.status in ("error", "skipped") and not covers_all):
        return record
    result = record.result or {}
    differing = {name for name, value in values.items() if result.get(name) != value}
    doubts = [
        doubt
        for doubt in record.doubts
        if not covers_all and (doubt.field is None or _top(doubt.field) not in values)
    ]
    changes = {
        "result": result | values,
        "evidence": {path: found for path, found in record.evidence.items() if _top(path) not in differing},
        "summary": None if differing else record.summary,  # it would repeat the value that was wrong
        "status": "review" if doubts else "ok",
        "doubts": doubts,
        "error": first_problem(doubts),
        "correction": correction,
        "overruled": {name: result.get(name) for name in values if name in differing} | record.overruled,
    }
    return record.model_copy(update=changes)


def first_problem(doubts: list[Doubt]) -> Problem | None:
    return Problem(code=doubts[0].code, message=doubts[0].message) if doubts else None


def _top(path: str) -> str:
    return path.partition(".")[0]
