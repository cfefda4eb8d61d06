"""Puts values and failed checks into words, for the terminal and for JUnit."""

import json
from typing import Any

from fumehood_core.evaluation import Check, ItemVerdict
from fumehood_core.terminal import inert

_LONGEST_VALUE = 120


def shown(value: Any) -> str:
    text = "nothing" if value in (None, "") else json.dumps(value, ensure_ascii=False)
    return inert(text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…")


def percent(share: float | None) -> str:
    """Never rounds up to 100%."""
    return "-" if share is None else f"{min(share, 0.999) if share < 1 else 1:.1%}"


def reasons(item: ItemVerdict) -> list[str]:
    """Without an answer every field is wrong too, which goes without saying."""
    has_no_answer = any(
        check.name == "record" or check.actual in ("error", "skipped") for check in item.failures
    )
    return [_reason(check) for check in (item.failures if has_no_answer else item.failed_checks())]


def _reason(check: Check) -> str:
    if check.expected is None and check.actual is None:
        return inert(f"{check.name}: {check.note}")
    difference = f"{check.name}: expected {shown(check.expected)}, got {shown(check.actual)}"
    return inert(f"{difference}. {check.note}" if check.note else difference)
