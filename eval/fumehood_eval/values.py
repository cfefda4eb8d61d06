"""Whether one value is what was expected. The record's value has a type; a CSV cell is only text."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeVar

from fumehood_core.evaluation import Rules
from fumehood_eval.spelling import Spelling

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ROUNDING = Decimal("1e-9")  # of binary floats
_TRUTHS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)
_NOT_A_WORD = re.compile(r"[\W_]+")
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")

Meaning = TypeVar("Meaning")


class Ambiguous(Exception):
    """An expected value is right if read one way and wrong if read another."""


@dataclass(frozen=True)
class Matcher:
    rules: Rules
    spelling: Spelling

    def matches(self, field: str, expected: Any, actual: Any) -> bool:
        if expected in (None, "") or actual is None:
            return actual in (None, "", []) and (
                expected in (None, "", []) or str(expected).lower() == "null"
            )
        if isinstance(actual, dict | list) or isinstance(expected, dict | list):
            return False
        if isinstance(actual, bool):
            return _TRUTHS.get(str(expected).strip().lower()) is actual
        if isinstance(actual, int | float):
            return self._is_number(field, expected, actual)
        if self.folded(str(expected)) == self.folded(actual):
            return True
        return bool(_ISO_DATE.fullmatch(actual)) and _decide(
            self.spelling.dates(str(expected)),
            lambda meant: meant.isoformat() == actual,
            "Write it as YYYY-MM-DD, or pass --date-order.",
        )

    def how_read(self, expected: Any, actual: Any) -> str | None:
        """12/02/2018 beside 2018-12-02 looks right until one is told how it was read."""
        if not isinstance(expected, str) or expected in ("", "null"):
            return None
        if isinstance(actual, str) and _ISO_DATE.fullmatch(actual) and not _ISO_DATE.fullmatch(expected):
            meanings = sorted(map(str, self.spelling.dates(expected)))
            return f"Read as {' or '.join(meanings)}." if meanings else "That is not a date."
        if type(actual) in (int, float) and not self.spelling.numbers(expected):
            return "That is not a number."
        return None

    def folded(self, text: str) -> str:
        if self.rules.text == "exact":
            return text
        text = unicodedata.normalize("NFKC", text).casefold()
        if self.rules.text == "loose" and (letters := _NOT_A_WORD.sub("", text)):
            return letters
        return " ".join((text if text.isascii() else text.translate(_TYPOGRAPHY)).split())

    def _is_number(self, field: str, expected: Any, actual: float) -> bool:
        found = Decimal(str(actual))
        if isinstance(expected, bool) or not found.is_finite():
            return False
        tolerances = self.rules.field_tolerances
        tolerance = tolerances.get(field) or tolerances.get(
            field.removesuffix(".amount"), self.rules.tolerance
        )
        amount = Decimal(str(tolerance.amount))

        def is_near(meant: Decimal) -> bool:
            allowed = abs(meant) * amount / 100 if tolerance.percent else amount
            return abs(found - meant) <= allowed + _ROUNDING

        meanings = self.spelling.numbers(expected) if isinstance(expected, str) else {Decimal(str(expected))}
        return _decide(meanings, is_near, "Write it with no thousands mark, or with a fourth decimal.")


def _decide(meanings: set[Meaning], is_right: Callable[[Meaning], bool], fix: str) -> bool:
    outcomes = set(map(is_right, meanings))
    if len(outcomes) > 1:
        raise Ambiguous(f"could be {' or '.join(sorted(map(str, meanings)))}. {fix}")
    return outcomes == {True}
