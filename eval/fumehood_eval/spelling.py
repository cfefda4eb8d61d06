"""Reads numbers and dates as people and spreadsheets write them.

Each reader returns every meaning that a text may have. It shares no code with the readers of the
pipeline, so that a fault of theirs cannot mark itself right.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, TypeVar

from fumehood_core.evaluation import DateOrder, Suite

_UNIT = r"(?:[A-Z]{0,3}[$€£¥₹₩₽₺%]|[A-Z]{2,3}|kr\.?|zł)?"
_NUMBER = re.compile(rf"([-+(]?){_UNIT}(-?)([\d.,]*\d)([eE][-+]?\d{{1,3}})?{_UNIT}([-)]?)")
_GROUPING = re.compile(r"[\s'’]")
_DIGITS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"),
}
_TIME = re.compile(r"[T ]\d\d?:\d\d(?::[\d.]+)? ?(?:[AP]M|Z|[-+]\d\d:?\d\d)?$")
_NUMERIC_DATE = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)")
_SERIAL_DATE = re.compile(r"(\d{5})(?:[.,]\d+)?")
_SERIAL_START = date(1899, 12, 30)
_DATE_FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|(?<=sep)t\b|[-,./]"
)
_WORDED_DATES = [
    f"{order} {year}" for order in ("%d %b", "%d %B", "%b %d", "%B %d") for year in ("%Y", "%y")
] + ["%Y%m%d"]

Habit = TypeVar("Habit", bound=str)


@dataclass(frozen=True)
class Spelling:
    """The habits of one expectations file. None where the file does not show them."""

    decimal_mark: str | None = None
    date_order: DateOrder | None = None
    semicolons: bool = False

    def numbers(self, text: str) -> set[Decimal]:
        by_mark = _numbers_by_mark(text)
        # A lone point is how JSON and results.csv write a fraction.
        mark = self.decimal_mark or ("." if "," not in text and not self.semicolons else None)
        return {by_mark[mark]} if mark and mark in by_mark else set(by_mark.values())

    def dates(self, text: str) -> set[date]:
        by_order = _dates_by_order(text)
        if self.date_order and self.date_order in by_order:
            return {by_order[self.date_order]}
        return set(by_order.values()) or _serial_dates(text) or _worded_dates(text)


def spelling_of(suite: Suite, date_order: DateOrder | None) -> Spelling:
    """One 12,50 or 31/01/2026 in a file shows how to read its 1,234 or 01/02/2026."""
    texts = {text for expectation in suite.expectations.values() for text in _texts(expectation.result)}
    return Spelling(
        decimal_mark=_sole_habit(map(_numbers_by_mark, texts)),
        date_order=date_order or _sole_habit(map(_dates_by_order, texts)),
        semicolons=suite.semicolons,
    )


def _sole_habit(readings: Iterable[dict[Habit, Any]]) -> Habit | None:
    shown = {habit for reading in readings if len(reading) == 1 for habit in reading}
    return shown.pop() if len(shown) == 1 else None


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def _numbers_by_mark(text: str) -> dict[str, Decimal]:
    found = len(text) < 100 and _NUMBER.fullmatch(_GROUPING.sub("", _plain(text)).replace("−", "-"))
    if not found:
        return {}
    before, minus, digits, exponent, after = found.groups("")
    sign = "-" if minus or "-" in (before, after) or before + after == "()" else ""
    return {
        mark: Decimal(sign + digits.replace(grouping, "").replace(mark, ".") + exponent)
        for mark, grouping in ((".", ","), (",", "."))
        if _DIGITS[mark].fullmatch(digits)
    }


def _dates_by_order(text: str) -> dict[DateOrder, date]:
    found = len(text) < 100 and _NUMERIC_DATE.fullmatch(_TIME.sub("", _plain(text)))
    if not found:
        return {}
    first, second, last = int(found[1]), int(found[3]), int(found[4])
    year = last if last > 99 else last + (2000 if last < 69 else 1900)
    candidates: dict[DateOrder, tuple[int, int, int]]
    if len(found[1]) == 4:
        candidates = {"dmy": (first, second, last), "mdy": (first, second, last)}
    elif found[2] == ".":  # only those who put the day first use points
        candidates = {"dmy": (year, second, first)}
    else:
        candidates = {"dmy": (year, second, first), "mdy": (year, first, second)}
    dates: dict[DateOrder, date] = {}
    for order, parts in candidates.items():
        with suppress(ValueError):
            dates[order] = date(*parts)
    return dates


def _serial_dates(text: str) -> set[date]:
    """A spreadsheet's count of days, as a date cell is saved once it has lost its format."""
    found = _SERIAL_DATE.fullmatch(_plain(text))
    return {_SERIAL_START + timedelta(int(found[1]))} if found else set()


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


def _worded_dates(text: str) -> set[date]:
    words = " ".join(_DATE_FILLER.sub(" ", _TIME.sub("", _plain(text)).lower()).split())
    for pattern in _WORDED_DATES:
        with suppress(ValueError):
            return {datetime.strptime(words, pattern).date()}
    return set()
