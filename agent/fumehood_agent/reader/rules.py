"""Applies `required` and a reader's `checks` to the finished answer."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from fumehood_agent.reader.evidence.running_sums import grown_to
from fumehood_agent.reader.findings import amount_of, below, is_empty
from fumehood_core.fields import Check, FieldSpec
from fumehood_core.records import Doubt, Evidence


def missing(spec: FieldSpec, value: Any, path: str = "") -> Iterator[Doubt]:
    if spec.required and is_empty(value):
        yield Doubt(field=path, code="missing", message=f"{path}: it is required, and the model found none")
    elif spec.items:
        for number, entry in enumerate(value):
            yield from missing(spec.items, entry, below(path, number))
    elif spec.fields:
        for name, field in spec.fields.items():
            yield from missing(field, value[name], below(path, name))


def failed(
    checks: list[Check], row: dict[str, Any], prefix: str, text: str, evidence: dict[str, Evidence]
) -> Iterator[Doubt]:
    for check in checks:
        for path, value in _values_at(row, check.field.split("."), prefix):
            for reason in (*_faults(check, value, row), *_not_final(check, value, text, evidence.get(path))):
                yield Doubt(field=path, code="check_failed", message=f"{path}: {reason}")


def _faults(check: Check, given: Any, row: dict[str, Any]) -> Iterator[str]:
    value = amount_of(given)
    if check.min is not None and value < _comparable(check.min):
        yield f"{value} is below the minimum, {check.min}"
    if check.max is not None and value > _comparable(check.max):
        yield f"{value} is above the maximum, {check.max}"
    if check.pattern and not re.fullmatch(check.pattern, str(value)):
        yield f'"{str(value)[:80]}" does not match {check.pattern}'
    if check.sum_of:
        yield from _sum_faults(check, given, row)


def _not_final(check: Check, given: Any, text: str, evidence: Evidence | None) -> Iterator[str]:
    if check.final and evidence:
        value = abs(Decimal(str(amount_of(given))))
        if larger := grown_to(value, Decimal(str(check.tolerance)), text, evidence.start):
            yield f"{evidence.quote} looks like a subtotal: the amounts after it bring it to {larger}"


def _sum_faults(check: Check, given: Any, row: dict[str, Any]) -> Iterator[str]:
    total = Decimal()
    currencies = {_currency(given)}
    for addend in check.sum_of:
        for _, value in _values_at(row, addend.removeprefix("-").split("."), ""):
            amount = Decimal(str(amount_of(value)))
            total += (
                -abs(amount) if addend.startswith("-") else amount
            )  # a discount may be printed either way
            currencies.add(_currency(value))
    formula = " + ".join(check.sum_of).replace("+ -", "- ")
    if len(currencies - {None}) > 1:
        yield f"it and {formula} are in different currencies"
    elif abs(total - Decimal(str(amount_of(given)))) > Decimal(str(check.tolerance)):
        yield f"it is {amount_of(given)}, but {formula} comes to {total}"


def _values_at(value: Any, names: list[str], path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for number, entry in enumerate(value):
            yield from _values_at(entry, names, below(path, number))
    elif names:
        yield from _values_at(value[names[0]], names[1:], below(path, names[0]))
    elif value is not None:
        yield path, value


def _currency(value: Any) -> Any:
    return value["currency"] if isinstance(value, dict) else None


def _comparable(bound: float | date) -> float | str:
    return bound.isoformat() if isinstance(bound, date) else bound
