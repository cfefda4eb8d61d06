"""Reads a number, a date or a currency out of a few words. It guesses where they are ambiguous."""

import re
from datetime import date

_NUMBER = re.compile(r"(-?)[€£$¥]?(\d+(?:[.,']\d+)*)")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_DATE = re.compile(
    rf"\b(?P<iso>\d{{4}}-\d\d-\d\d)"
    rf"|\b(?P<day_first>\d\d?[-./ ]+(?:\d\d?|{_MONTH})[-./ ]+\d{{4}})\b"
    rf"|\b(?P<month_first>{_MONTH}\.? \d\d?,? \d{{4}})",
    re.IGNORECASE,
)
_CURRENCY = re.compile(r"[€£$¥]|\b[A-Z]{3}\b")
_CODES = {"€": "EUR", "£": "GBP", "$": "USD", "¥": "JPY"}


def number_in(text: str) -> float | None:
    found = _NUMBER.search(text)
    if not found:
        return None
    *whole, last = re.split("[.,']", found[1] + found[2])
    return float(f"{''.join(whole)}.{last}" if whole and len(last) != 3 else "".join(whole) + last)


def date_in(text: str, *, month_first: bool = False) -> str | None:
    found = _DATE.search(text)
    if not found or found["iso"]:
        return found[0] if found else None
    day, month, year = re.findall(r"\w+", found[0].lower())
    if day.isalpha() or (month.isdigit() and int(day) <= 12 and (month_first or int(month) > 12)):
        day, month = month, day
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        return date(int(year), number, int(day)).isoformat()
    except ValueError:
        return None


def currency_in(text: str) -> str | None:
    found = _CURRENCY.search(text)
    return _CODES.get(found[0], found[0]) if found else None
