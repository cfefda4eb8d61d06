"""Finds a number or an amount of money: the whole numeral, with its sign and its currency."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

from fumehood_agent.reader.evidence.conventions import Conventions
from fumehood_agent.reader.evidence.dates import is_in_a_spelled_date
from fumehood_agent.reader.evidence.locales import currency_codes, currency_signs
from fumehood_agent.reader.evidence.numerals import Numeral, numerals, read, with_usual_marks
from fumehood_agent.reader.evidence.sighting import Sighting, best, settle
from fumehood_core.fields import FieldSpec

_REACH = 12
_SYMBOL = r"[A-Z]{0,3}[$£¥￥€\u20a0-\u20c0]"
_UNIT = rf"(?:{_SYMBOL}|[A-Z]{{3}}|RM|R[sp]?\.?|[kK]r\.?|Fr\.?)"
_MINUS = re.compile(rf"(?:(?<![\w-])[-–]|−)(?:{_UNIT}\s?)?\Z")
_UNIT_THEN_MINUS = re.compile(rf"\b{_UNIT}-\Z")
_DASH = re.compile(rf"(?<![\d-])[-−–]\s?(?:{_UNIT}\s?)?\Z")
_OPENING = re.compile(rf"\(\s?(?:{_UNIT}\s?)?\Z")
_CLOSING = re.compile(rf"\s?(?:{_UNIT})?\)")
_MINUS_AFTER = re.compile(r"[-−](?![\w-])")
_CREDIT = re.compile(r" ?CR\b", re.IGNORECASE)
_END_OF_CELL = re.compile(rf" ?(?:{_UNIT})?(?:$|[\t\r|(]| [ \d(])", re.MULTILINE)
_GLUED_BEFORE = re.compile(r"(?:(?!x)[A-Za-z][-/_]?|\d[:/]|\d-\d+-)\Z")
_GLUED_AFTER = re.compile(r"[A-Za-z]+\d|:\d|([-/])\d+\1\d|€\d\d\b| ?[¼-¾⅐-⅞]|[¹²³⁰-⁹]{2}")
_UNIT_BEFORE = re.compile(rf"(?<![\w$])({_UNIT})[\s-]{{0,2}}\Z")
_UNIT_AFTER = re.compile(
    rf"[ \u00a0\u202f]?({_SYMBOL}|(?:[A-Z]{{3}}|zł|Kč|kr|Ft|(?i:dollar|euro|pound)s?)\b)"
)
_POINT_COUNTRY = re.compile(r"(?<!R)[$£¥￥₹] ?\Z")
_POINT_COUNTRY_AFTER = ("円", "元", "원")
_EXPONENT = re.compile(r"[eE]([-+]\d\d)\b")
_PERCENT = re.compile(r"\s?%")
_SCALE = re.compile(r" ?(?i:(k|thousand)|(m|mn|mio|millions?|millionen)|(bn|mrd|billions?))\b")

Row = frozenset[Decimal] | None
"""For a value in a line of a table, the sizes of all the numbers given for that line."""


class Numbers:
    def __init__(self, text: str, conventions: Conventions) -> None:
        self._text = with_usual_marks(text)
        self._conventions = conventions

    def find(
        self, number: float, spec: FieldSpec, near: int, *, currency: str | None = None, row: Row = None
    ) -> Sighting | None:
        value = Decimal(str(number))
        places = self._by_size.get(value.copy_abs(), [])
        first = bisect_left(places, near, key=lambda numeral: numeral.start)
        return best(self._sightings(places[first:] + places[:first], value, spec, currency, row))

    def _sightings(
        self, places: list[Numeral], value: Decimal, spec: FieldSpec, currency: str | None, row: Row
    ) -> Iterator[Sighting]:
        for numeral in places:
            start, end, readings, inside = numeral
            if self._is_something_else(numeral, spec):
                continue
            signs, signed_start, signed_end = self._signs(start, end)
            doubt = None
            if value and (-1 if value < 0 else 1) not in signs:
                doubt = "misread", "has the opposite sign"
            elif inside and not self._is_a_cell(start, end, inside, row):
                doubt = "ambiguous", f"may be a piece of {self._text[inside[0] : inside[1]]}"
            elif len(set(readings.values())) > 1:
                doubt = settle(readings, value.copy_abs(), self._marks(start, end), spec.decimal, "decimal")
            if not doubt and currency and not self._is_in(currency, start, end):
                doubt = "wrong_currency", f"is not given in {currency}"
            yield Sighting(signed_start, signed_end, doubt)

    def _marks(self, start: int, end: int) -> list[str]:
        """Where nothing else tells, $1,234 is over a thousand. $1.234 may be either, as fuel is priced so."""
        signed = self._before(_POINT_COUNTRY, start) or self._text.startswith(_POINT_COUNTRY_AFTER, end)
        return self._conventions.decimal_marks or (["."] if signed and "," in self._text[start:end] else [])

    @cached_property
    def _by_size(self) -> dict[Decimal, list[Numeral]]:
        index = defaultdict(list)
        for numeral in sorted(numerals(self._text), key=lambda numeral: numeral.start):
            if power := _EXPONENT.match(self._text, numeral.end):
                raised = {mark: size.scaleb(int(power[1])) for mark, size in numeral.readings.items()}
                numeral = numeral._replace(end=power.end(), readings=raised)
            for size in set(numeral.readings.values()):
                index[size].append(numeral)
            if scale := _SCALE.match(self._text, numeral.end):
                scaled = {
                    mark: size * 1000 ** (scale.lastindex or 0) for mark, size in numeral.readings.items()
                }
                for size in set(scaled.values()):
                    index[size].append(numeral._replace(end=scale.end(), readings=scaled))
        return index

    def _is_something_else(self, numeral: Numeral, spec: FieldSpec) -> bool:
        """Digits from a date, a time or a code are no amount. Four or more may be an integer: a year, say."""
        text, start, end = self._text, numeral.start, numeral.end
        if spec.type == "money" and (_PERCENT.match(text, end) or _SCALE.match(text, end)):
            return True
        unit = self._before(_UNIT_BEFORE, start)
        is_money = bool(unit and _is_currency(unit[1]))
        if is_money and _SCALE.match(text, end):
            return True
        if not text[start:end].isdecimal() or (spec.type == "integer" and end - start >= 4):
            return False
        if (text[start] == "0" and end - start > 2) or _GLUED_AFTER.match(text, end):
            return True
        if text[start - 2 : start - 1].isdigit() and text[start - 1] == "-" and text[end : end + 1] == "-":
            return True
        return not is_money and bool(self._before(_GLUED_BEFORE, start) or is_in_a_spelled_date(text, start))

    def _is_a_cell(self, start: int, end: int, whole: tuple[int, int], row: Row) -> bool:
        """2 150,00 is two cells if the row has both. With a decimal point, spaces seldom group thousands."""
        if row is None or self._before(_UNIT_BEFORE, whole[0]):
            return False
        rest = self._text[whole[0] : start].strip() or self._text[end : whole[1]].strip()
        return "." in self._text[whole[0] : whole[1]] or not row.isdisjoint(read(rest).values())

    def _signs(self, start: int, end: int) -> tuple[tuple[int, ...], int, int]:
        """The signs that the numeral may have, and its extent with what marks them."""
        text = self._text
        if minus := self._before(_MINUS, start):
            return (-1,), minus.start(), end
        amount = not text[start:end].isdecimal()
        if amount and (minus := self._before(_UNIT_THEN_MINUS, start)):
            return (-1,), minus.end() - 1, end
        if (opening := self._before(_OPENING, start)) and (closing := _CLOSING.match(text, end)):
            # Brackets mean a loss in a column of accounts, and nothing in a sentence.
            accounts = amount and _END_OF_CELL.match(text, closing.end())
            return (-1,) if accounts else (1, -1), opening.start(), closing.end()
        if _MINUS_AFTER.match(text, end):
            return (-1,) if amount else (1, -1), start, end + 1
        if credit := _CREDIT.match(text, end):
            return (1, -1), start, credit.end()
        return (1, -1) if self._before(_DASH, start) else (1,), start, end

    def _is_in(self, currency: str, start: int, end: int) -> bool:
        """What stands beside the amount decides; with nothing there, the rest of the document."""
        beside = self._units_beside(start, end)
        if currency in beside or self._text[end : end + 4].strip() == currency.lower():
            return True
        beside = [unicodedata.normalize("NFKC", unit).rstrip(".") for unit in beside if _is_currency(unit)]
        if not beside:
            return self._conventions.mentions(currency)
        # In $12 CAD the code says which dollar. In $12 TOP UP it is only a word.
        taken = {sign for unit in beside if unit in currency_codes() for sign in currency_signs(unit)}
        return any(
            self._conventions.sign_means(sign, currency) for sign in set(map(str.lower, beside)) - taken
        )

    def _units_beside(self, start: int, end: int) -> list[str]:
        before, after = self._before(_UNIT_BEFORE, start), _UNIT_AFTER.match(self._text, end)
        if before and after and _is_currency(before[1]) and _is_currency(after[1]):
            # In USD 10 EUR 9, EUR is the next amount's.
            trails = self._text[max(0, before.start() - 2) : before.start()].strip()[-1:].isdigit()
            leads = self._text[after.end() : after.end() + 2].strip()[:1].isdigit()
            if trails != leads:
                return [after[1] if trails else before[1]]
        return [unit[1] for unit in (before, after) if unit]

    def _before(self, pattern: re.Pattern[str], start: int) -> re.Match[str] | None:
        return pattern.search(self._text, max(0, start - _REACH), start)


def _is_currency(unit: str) -> bool:
    return len(unit) != 3 or not unit.isalpha() or unit in currency_codes()
