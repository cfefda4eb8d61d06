"""Dates written in digits, with what each means in every order that fits it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import chain
from typing import NamedTuple

_GAP = r"[\s\u200e\u200f]{0,2}"  # Windows puts direction marks into the dates that it formats
_DATE = re.compile(
    r"(?<!\d)(?<!\d[./])(?!\d+ - \d\d?-\d\d?-\d)"  # in 5 - 19-04-2014, the date begins later
    rf"(\d{{4}}|\d\d?){_GAP}([-./‐‑–]){_GAP}(\d\d?){_GAP}\2{_GAP}(\d{{4}}|\d\d?)"
    r"(?:(?!\d|[./]\d)|(?<=\d{4})(?=\d\d:\d\d))"  # OCR often joins the time on
)
_SPACED_DATE = re.compile(r"(?<![\w.,/:-])(?<!\d )(\d\d)( )(\d\d) ((?:19|20)\d\d)(?![.,]?\d| \d+(?![\d:]))")
_FIRST_SHORT_YEAR = 1950


class NumericDate(NamedTuple):
    start: int
    end: int
    separator: str
    short_year: bool
    readings: dict[str, date]
    """By order, such as `dmy`."""


def numeric_dates(text: str) -> Iterator[NumericDate]:
    for found in chain(_DATE.finditer(text), _SPACED_DATE.finditer(text)):
        first, separator, second, third = found.groups()
        orders = {"dmy": (third, second, first), "mdy": (third, first, second), "ymd": (first, second, third)}
        readings = {}
        for order, (year, month, day) in orders.items():
            if len(year) > 1 and len(month) <= 2 and len(day) <= 2:
                with suppress(ValueError):
                    readings[order] = date(full_year(year), int(month), int(day))
        if readings:
            yield NumericDate(*found.span(), separator, len(first) < 4 and len(third) < 4, readings)


def full_year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else _FIRST_SHORT_YEAR + (int(digits) - _FIRST_SHORT_YEAR) % 100
