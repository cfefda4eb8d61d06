"""Tells a subtotal from a total by arithmetic, so in any language: the page goes on adding to it."""

import re
from decimal import Decimal

from fumehood_agent.reader.evidence.numerals import numerals, with_usual_marks
from fumehood_core.parsed import PAGE_BREAK

_REACH = 4000
_MOST_AMOUNTS = 6
_PERCENT = re.compile(r" ?%")


def grown_to(value: Decimal, tolerance: Decimal, text: str, place: int) -> Decimal | None:
    """An amount near `place` that follows the value, and is the value plus some of the amounts between."""
    before = text[max(0, place - _REACH) : place].rpartition(PAGE_BREAK)[2]
    amounts = _amounts(before + text[place : place + _REACH].partition(PAGE_BREAK)[0], value)
    for first in (number for number, sizes in enumerate(amounts) if value in sizes):
        sums = {value}
        for sizes in amounts[first + 1 : first + 1 + _MOST_AMOUNTS]:
            if value in sizes:
                break
            for size in sizes:
                if any(abs(total - size) <= tolerance for total in sums - {value}):
                    return size
            sums |= {total + size for total in sums for size in sizes if size > 2 * tolerance}
    return None


def _amounts(text: str, value: Decimal) -> list[set[Decimal]]:
    """What each may mean, in order. If the value is printed with cents, a bare number is no amount."""
    text = with_usual_marks(text)
    printed = [
        (text[each.start : each.end].isdecimal(), set(each.readings.values()))
        for each in sorted(numerals(text), key=lambda each: each.start)
        if not _PERCENT.match(text, each.end)
    ]
    has_cents = any(value in sizes and not bare for bare, sizes in printed)
    return [sizes for bare, sizes in printed if not (bare and has_cents)]
