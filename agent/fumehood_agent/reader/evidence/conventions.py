"""What a whole document shows of how it writes numbers, dates and money."""

import re
import unicodedata
from functools import cached_property

from fumehood_agent.reader.evidence.locales import currency_codes, currency_signs
from fumehood_agent.reader.evidence.numerals import decimal_marks
from fumehood_agent.reader.evidence.numeric_dates import NumericDate, numeric_dates


class Conventions:
    """Each is worked out once, and only when some value depends on it."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def decimal_marks(self) -> list[str]:
        return decimal_marks(self._text)

    def date_orders(self, written: NumericDate) -> set[str]:
        """The orders that fit every date written like this one. None do, if they contradict each other."""
        orders = self._orders.get((written.separator, written.short_year), set())
        if written.short_year:
            orders = orders & self._orders.get((written.separator, False), orders)
        if written.separator == "." and self.decimal_marks == [","]:
            return orders - {"mdy"}  # nobody who writes 1,50 and dotted dates puts the month first
        return orders

    def mentions(self, currency: str) -> bool:
        if currency in self._codes:
            return True
        signs = currency_signs(currency) - {currency.lower()}  # "all" and "try" are no currencies
        return any(self.sign_means(sign, currency) for sign in signs & self._words)

    def sign_means(self, sign: str, currency: str) -> bool:
        """A sign that currencies share, such as $, means the one that the document names, if it names one."""
        if sign not in currency_signs(currency):
            return False
        return currency in self._codes or not any(sign in currency_signs(code) for code in self._codes)

    @cached_property
    def _orders(self) -> dict[tuple[str, bool], set[str]]:
        orders: dict[tuple[str, bool], set[str]] = {}
        for written in numeric_dates(self._text):
            if written.short_year or "ymd" not in written.readings:
                style = written.separator, written.short_year
                orders[style] = orders.get(style, set(written.readings)) & written.readings.keys()
        return orders

    @cached_property
    def _words(self) -> set[str]:
        text = unicodedata.normalize("NFKC", self._text).lower()
        return {found[0] for found in re.finditer(r"[^\W\d]+\$?|[^\w\s]", text)}

    @cached_property
    def _codes(self) -> set[str]:
        named = set(re.findall(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])", self._text))
        return named & currency_codes()
