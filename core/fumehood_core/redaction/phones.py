"""Phone numbers: international, labelled, or in a national form that few other numbers take."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberType

from fumehood_core.redaction.numbers import (
    BETWEEN,
    DATE,
    DECIMALS,
    NUMBER_WORD,
    Place,
    digits,
    is_reference,
)

_TRUNK_ZERO_REGIONS = ("GB", "DE", "FR", "NL", "BE", "CH", "AU", "IN", "JP", "ZA")
_DIGITS = r"\d(?:(?:[ ]?[-./][ ]?|[ ]?\(|\)[ -]?|[ ]{1,2})?\d){6,19}"
_CANDIDATE = re.compile(rf"(?<![^\W_])(?<![^\W_]-)(?<!\d[./])(?=(\(?(?:\+ ?)?{_DIGITS}))", re.ASCII)
_GROUP = re.compile(r"\d+(?![-./]?\d)|\d+(?=/)")
_LABEL = re.compile(
    r"(?i)(?:(?<![a-z])(?:t[eé]l(?:[eé]phone|[eé]fono?)?|phone|ph|mob(?:ile?)?|m[oó]vil|cell|fax|handy|whatsapp"
    rf"|(?:call|ring|text|reach)(?: \w{{2,4}})?(?: at| on)?)_?{NUMBER_WORD}|\b[tm]:|电话|電話){BETWEEN}"
)
_NORTH_AMERICAN = re.compile(r"(?:1[-. ]?)?(?:\(\d{3}\)[ -]?\d{3}[-. ]?|\d{3}[-. ]\d{3}[-. ])\d{4}")


def phones(text: str) -> Iterator[Place]:
    taken, labelled = 0, {label.end() for label in _LABEL.finditer(text)}
    for found in _CANDIDATE.finditer(text):
        start = found.start()
        may_be = start in labelled or text[start] in "(+0" or _NORTH_AMERICAN.match(text, start)
        if start < taken or not may_be or DATE.match(text, start):
            continue
        # Another number may follow on the line, so each group of digits may be the last.
        ends = [group.end() for group in _GROUP.finditer(text, *found.span(1))][::-1]
        options = [text[start:end] for end in ends if not text[end : end + 1].isdigit()]
        options = [option for option in options if 7 <= len(digits(option)) <= 17]
        if written := _phone_among(options, text, start, is_labelled=start in labelled):
            taken = start + len(written)
            yield start + (written[0] == "(" and ")" not in written), taken


def _phone_among(options: list[str], text: str, start: int, *, is_labelled: bool) -> str | None:
    def first(test: Callable[[str], object]) -> str | None:
        return next(filter(test, options), None)

    def is_whole(written: str) -> bool:
        return not DECIMALS.match(text, start + len(written))

    written = first(_is_international) or first(_is_national)
    if written and ("+" in written or not is_reference(text, start)):
        return written
    if is_labelled:
        return first(is_whole)
    return first(lambda written: "+" in written and is_whole(written) and _is_possible(written))


def _is_international(written: str) -> bool:
    if "+" not in written and not re.match(r"\(?00[ ]?[1-9]\d{0,2}\D(?!\d{4}-\d\d-\d\d)", written):
        return False
    number = _parse(re.sub(r"^\(?00", "+", written), None)
    return bool(number and phonenumbers.is_valid_number(number))


def _is_possible(written: str) -> bool:
    number = _parse(written, None)
    reason = number and phonenumbers.is_possible_number_with_reason(number)
    return reason == phonenumbers.ValidationResult.IS_POSSIBLE


@lru_cache(maxsize=1024)
def _is_national(written: str) -> bool:
    if _NORTH_AMERICAN.fullmatch(written):
        return not written.replace(" ", "").isdigit() or _type(written, "US") != PhoneNumberType.UNKNOWN
    if not re.match(r"\(?0[1-9]", written) or not 9 <= len(digits(written)) <= 12:
        return False
    types = (_type(written, region) for region in _TRUNK_ZERO_REGIONS)
    if written.isdigit():  # as a padded serial number is
        return PhoneNumberType.MOBILE in types
    return any(type != PhoneNumberType.UNKNOWN for type in types)


def _type(written: str, region: str) -> int:
    number = _parse(written, region)
    return phonenumbers.number_type(number) if number else PhoneNumberType.UNKNOWN


def _parse(written: str, region: str | None) -> PhoneNumber | None:
    try:
        return phonenumbers.parse(written, region)
    except phonenumbers.NumberParseException:
        return None
