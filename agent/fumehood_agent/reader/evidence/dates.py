"""Finds a date, in digits or with its month's name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cached_property

from fumehood_agent.reader.evidence.conventions import Conventions
from fumehood_agent.reader.evidence.locales import names_month
from fumehood_agent.reader.evidence.numeric_dates import NumericDate, full_year, numeric_dates
from fumehood_agent.reader.evidence.sighting import Sighting, best, settle

_GAP = r"[\s.,/-]{0,12}+"
_DAY = r"(?<!\d:)(?<!\d\.(?=\d\d \w))(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|er|ste|de|e|[º°])?"
_MONTH = r"(?P<month>[^\W\d_](?:[^\W\d_]|[\u0300-\u036f]|(?!)){2,14}+)"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_SHORT_YEAR = r"(?P<year>\d\d)(?![:.,]?\d|,? \d{4}\b)"
_NO_DATE_ENDS = r"(?!(?<=[\w,]\s)\d+,?\s+\w\w)"  # in 1 May 2020 June 4, the year is the first date's
# Each is a lookahead, so that a near miss cannot swallow the start of a real date.
_SPELLED = [
    re.compile(rf"(?=(?P<whole>{form}))", re.IGNORECASE | re.MULTILINE)
    for form in (
        rf"(?<!\d){_DAY}{_GAP}(?:(?:day\s+)?of\s+|de\s+|d['’])?{_MONTH}{_GAP}(?:(?:del?|of)\s+)?{_YEAR}",
        rf"(?<!\d){_DAY}[ ./-]?{_MONTH}[ .,/'’-]{{0,2}}{_SHORT_YEAR}",
        rf"\b{_MONTH}(?:\.? ?(?=\w+,? ?['’]|\w+, \d\d$)|[-/](?=\d+[-/])){_DAY}[ ,/'’-]{{1,3}}{_SHORT_YEAR}",
        rf"\b{_MONTH}{_GAP}(?:the\s+)?{_DAY}{_GAP}(?:\d\d:\d\d:\d\d (?:[a-z]{{3,4}} )?)?{_YEAR}",
        rf"(?<!\d){_NO_DATE_ENDS}{_YEAR}{_GAP}(?:m\.\s)?{_MONTH}{_GAP}{_DAY}(?![:.,]\d|,? \d{{4}}\b)",
        r"(?<!\d)(?P<year>\d{4})\s?[年년]\s?(?P<month>\d\d?)\s?[月월]\s?(?P<day>\d\d?)\s?[日일]",
        r"(?<![\w/.-])(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?=T\d|\b)",
    )
]
_NEARBY_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_REACH = 24


def is_in_a_spelled_date(text: str, place: int) -> bool:
    window = max(0, place - _REACH), place + _REACH
    return bool(_NEARBY_YEAR.search(text, *window)) and any(
        found.start() <= place < found.end("whole")
        and _NEARBY_YEAR.match(found["year"])
        and any(_is_month(found, month) for month in range(1, 13))
        for form in _SPELLED
        for found in form.finditer(text, *window)
    )


def _is_month(found: re.Match[str], month: int) -> bool:
    return int(found["month"]) == month if found["month"].isdecimal() else names_month(found["month"], month)


class Dates:
    def __init__(self, text: str, conventions: Conventions) -> None:
        self._text = text
        self._conventions = conventions
        self._spelled: dict[re.Pattern[str], dict[tuple[int, int], list[re.Match[str]]]] = {}

    def find(self, value: date, order: str | None, near: int) -> Sighting | None:
        return best(self._sightings(value, order, near))

    def _sightings(self, value: date, order: str | None, near: int) -> Iterator[Sighting]:
        for written in sorted(self._numeric.get(value, []), key=lambda written: written.start < near):
            yield Sighting(written.start, written.end, self._doubt(written, value, order))
        for form in _SPELLED:
            places = self._spelled_as(form).get((value.year, value.day), [])
            for found in sorted(places, key=lambda found: found.start() < near):
                if _is_month(found, value.month):
                    yield Sighting(*found.span("whole"))

    def _doubt(self, written: NumericDate, value: date, order: str | None) -> tuple[str, str] | None:
        readings = written.readings
        if len(set(readings.values())) == 1:
            return None
        # 25/12/18 has its year last, unless something suggests otherwise. 18-12-25 is less sure.
        if written.separator in "./" and order != "ymd" and readings.get("ymd") != value:
            readings = {name: meaning for name, meaning in readings.items() if name != "ymd"}
        return settle(readings, value, sorted(self._conventions.date_orders(written)), order, "date_order")

    @cached_property
    def _numeric(self) -> dict[date, list[NumericDate]]:
        index = defaultdict(list)
        for written in numeric_dates(self._text):
            for meaning in set(written.readings.values()):
                index[meaning].append(written)
        return index

    def _spelled_as(self, form: re.Pattern[str]) -> dict[tuple[int, int], list[re.Match[str]]]:
        if form not in self._spelled:
            index = self._spelled[form] = defaultdict(list)
            for found in form.finditer(self._text):
                index[full_year(found["year"]), int(found["day"])].append(found)
        return self._spelled[form]
