"""Walks an expected result beside the actual one, and checks each expected value."""

import difflib
import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from fumehood_core.evaluation import Check
from fumehood_eval.values import Ambiguous, Matcher

COUNT = "(count)"
NO_SUCH_VALUE = "The record has no such value."

_ABSENT: Any = object()
_POSITION = re.compile(r"^rows\.\d+\.|\.\d+(?=\.|$)")


@lru_cache(maxsize=4096)
def field_of(path: str) -> str:
    """`lines.0.amount` and `lines.1.amount` are scored together, as `lines.amount`."""
    return _POSITION.sub("", path)


class FieldChecker:
    """For one item. `mistakes` gathers the faults of the expectation itself."""

    def __init__(self, matcher: Matcher, known_names: Collection[str]) -> None:
        self._matcher = matcher
        self._known_names = known_names
        self.mistakes: list[str] = []
        self.unknown: dict[str, str] = {}
        """Expected fields that the result lacks, each with a hint."""

    def checks(
        self, expected: dict[str, Any], actual: dict[str, Any] | None, prefix: str = ""
    ) -> list[Check]:
        """With no `actual`, every value is wrong: even a null, since nothing answered."""
        checks: list[Check] = []
        for name, wanted in expected.items():
            key = _spelt_as_in(actual or self._known_names, name)
            found = actual.get(key, _ABSENT) if actual else _ABSENT
            if found is _ABSENT and actual and wanted != "":
                near = difflib.get_close_matches(name.lower(), list(actual), n=1)
                self.unknown[prefix + name] = f" Did you mean `{near[0]}`?" if near else ""
            checks += self._compare(prefix + key, wanted, found)
        return checks

    def _compare(self, path: str, expected: Any, actual: Any) -> Iterator[Check]:
        if isinstance(actual, list) and isinstance(expected, str) and expected.lower() not in ("", "null"):
            expected = [entry.strip() for entry in expected.split(";")]  # as results.csv writes a list
        if isinstance(expected, dict) and expected:
            if actual is None:
                actual = dict.fromkeys(expected)
            elif "amount" in expected and isinstance(actual, int | float):
                actual = dict.fromkeys(expected) | {"amount": actual}
            yield from self.checks(expected, actual if isinstance(actual, dict) else None, f"{path}.")
        elif isinstance(expected, list):
            yield from self._compare_lists(path, expected, [] if actual is None else actual)
        elif isinstance(actual, dict) and actual.keys() == {"amount", "currency"}:
            yield from self._compare(path, expected, actual["amount"])
        elif actual is not _ABSENT:
            yield self._check(path, expected, actual)
        elif expected != "":  # a blank cell under a field that this item does not have expects nothing
            yield Check(path, False, expected, None, NO_SUCH_VALUE)

    def _compare_lists(self, path: str, expected: list[Any], actual: Any) -> Iterator[Check]:
        entries = actual if isinstance(actual, list) else []
        count = len(actual) if isinstance(actual, list) else None
        yield Check(f"{path}.{COUNT}", count == len(expected), len(expected), count)
        for index, wanted in enumerate(expected):
            found = entries[index] if index < len(entries) else _ABSENT
            yield from self._compare(f"{path}.{index}", wanted, found)

    def _check(self, path: str, expected: Any, actual: Any) -> Check:
        try:
            if self._matcher.matches(field_of(path), expected, actual):
                return Check(path, True, expected, actual)
        except Ambiguous as doubt:
            self.mistakes.append(f"`{path}` is {expected}, which {doubt}")
        return Check(path, False, expected, actual, self._matcher.how_read(expected, actual))


def _spelt_as_in(keys: Collection[str], name: str) -> str:
    """A column may say `Invoice Number` for `invoice_number`."""
    return name if name in keys else next((key for key in keys if _plain(key) == _plain(name)), name)


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
