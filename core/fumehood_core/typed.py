"""Reads a value as a person types it. What could mean two things is refused, never guessed."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from fumehood_core.errors import SetupError
from fumehood_core.fields import FieldSpec

_UNIT = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪]|[A-Za-z]{3}|RM|kr\.?|zł|%)?"
_AMOUNT = re.compile(rf"([-+]?) ?({_UNIT}) ?(-?)([\d.,' ]{{0,40}}\d)(?:[.,]-)? ?({_UNIT})(-?)")
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})(?:[{mark}](\d+))?")
    for mark, group in (".,", ",.")
}
_SYMBOLS = {
    "€": "EUR",
    "£": "GBP",
    "US$": "USD",
    "₹": "INR",
    "₽": "RUB",
    "₺": "TRY",
    "RM": "MYR",
    "zł": "PLN",
}
_NUMERIC_DATE = re.compile(r"(\d{1,4})[-/. ]+(\d\d?)[-/. ]+(\d{1,4})\.?")
_DATE_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=sep)t\b|\bof\b|[-,./]")
_WORDED_DATES = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%Y %B %d")
_TRUTHS = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)


class Mistyped(SetupError):
    """What was typed cannot be used. The message says what to type instead."""


def read_value(spec: FieldSpec, typed: str, before: Any) -> Any:
    """An empty text stands for no value."""
    if not (text := typed.strip()):
        return None
    if re.search(r"[\x00\ud800-\udfff]", text):
        raise Mistyped("That is not valid text. Check that the terminal uses UTF-8.")
    match spec.type:
        case "string" | "text":
            return text
        case "number":
            return _amount(text, spec)[0]
        case "integer":
            if isinstance(number := _amount(text, spec)[0], float) and not number.is_integer():
                raise Mistyped(f"{text} is not a whole number.")
            return int(number)
        case "money":
            amount, unit = _amount(text, spec)
            return {"amount": amount, "currency": read_currency(unit) or (before or {}).get("currency")}
        case "date":
            return _date(text, spec).isoformat()
        case "boolean":
            return _one_of(text, _TRUTHS, "yes, no")
    options = spec.options or []
    return _one_of(text, {option.strip().casefold(): option for option in options}, ", ".join(options))


def read_currency(typed: str) -> str | None:
    code = _SYMBOLS.get(typed.strip(), typed.strip())
    if code and not re.fullmatch("[A-Za-z]{3}", code):
        raise Mistyped(f"{code} does not say which currency. Use its three-letter code, such as USD.")
    return code.upper() or None


def _one_of(text: str, meanings: dict[str, Any], listed: str) -> Any:
    if text.casefold() not in meanings:
        raise Mistyped(f"{text!r} is not one of: {listed}.")
    return meanings[text.casefold()]


def _amount(text: str, spec: FieldSpec) -> tuple[int | float, str]:
    """The number, and the currency or unit beside it."""
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    if plain.startswith("(") and plain.endswith(")"):
        plain = f"-{plain[1:-1]}"
    found = _AMOUNT.fullmatch(plain)
    sign, before, minus, digits, after, last = found.groups() if found else ("",) * 6
    readings = {
        mark: Decimal(re.sub(r"\D", "", parts[1]) + (f".{parts[2]}" if parts[2] else ""))
        for mark, form in _DIGITS.items()
        if digits and (parts := form.fullmatch(digits.strip()))
    }
    if not readings or (before and after):
        raise Mistyped(f"{text!r} is not a number. Type it like 1234.50 or 1.234,50.")
    if spec.decimal in readings:
        readings = {spec.decimal: readings[spec.decimal]}
    number, largest = min(readings.values()), max(readings.values())
    if number != largest:
        raise Mistyped(f"{text} could be {largest} or a fraction. Type {largest}, or {number}0.")
    value = float(number) if "." in str(number) or "E" in str(number) else int(number)
    if Decimal(str(value)) != number:
        raise Mistyped(f"{text} has more digits than can be kept. Round it to 15.")
    return -value if "-" in (sign, minus, last) else value, before or after


def _date(text: str, spec: FieldSpec) -> date:
    readings: dict[str, date] = {}
    if found := _NUMERIC_DATE.fullmatch(text):
        orders = ["ymd"] if len(found[1]) == 4 else ["dmy", "mdy"] if len(found[3]) == 4 else []
        for order in orders:
            with suppress(ValueError):
                readings[order] = date(*(int(found[order.index(part) + 1]) for part in "ymd"))
    words = " ".join(_DATE_FILLER.sub(" ", text.lower()).split())
    for pattern in _WORDED_DATES:
        with suppress(ValueError):
            return datetime.strptime(words, pattern).date()
    if spec.date_order in readings:
        return readings[spec.date_order]
    if len(days := set(readings.values())) == 1:
        return days.pop()
    if days:
        meanings = " or ".join(f"{day} ({day.day} {day:%B})" for day in sorted(days))
        raise Mistyped(f"{text} reads two ways. Type {meanings}.")
    raise Mistyped(f"{text!r} is not a date with a four-digit year. Type it like 2025-04-19.")
