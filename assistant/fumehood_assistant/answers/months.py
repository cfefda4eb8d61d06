"""Finds a month that a statement names and its quotes contradict. Only English names are known."""

import calendar
import re

_NAMES = calendar.month_name[1:]  # English, since no zone sets a locale
_CLAIMED = re.compile(rf"\b(?!^May [^\d])({'|'.join(_NAMES)})\b")
_NAMED = re.compile(
    rf"(?<![^\W\d])({'|'.join(f'{name}|{name[:3]}' for name in _NAMES)}|Sept)(?![^\W\d])", re.IGNORECASE
)
_IN_DIGITS = re.compile(r"\b\d{4}[-/.](\d\d?)\b|\b(\d\d?)[-/.](?:(\d\d?)[-/.]\d\d|\d{4})")


def wrong_months(claim: str, quotes: str) -> list[str]:
    """None where the quotes have no month that can be read, as in another language."""
    numbers = {int(digits) for date in _IN_DIGITS.findall(quotes) for digits in date if digits}
    held = {name[:3].title() for name in _NAMED.findall(quotes)}
    held |= {name[:3] for number, name in enumerate(_NAMES, 1) if number in numbers}
    return [name for name in _CLAIMED.findall(claim) if held and name[:3] not in held]
