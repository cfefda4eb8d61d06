"""Cuts a text into numerals, and says what each means with a decimal point and with a decimal comma."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

_LONGEST = 60
_MAJORITY = 0.85
_BINDING = "'’\u00a0\u2009\u202f"
# Without `|(?!)`, Python before 3.11.5 takes the comma of "19, 2025" into the run.
_RUN = re.compile(rf"(?:(?<![\w.,)])\.)?\d++(?:[.,]\d++|[{_BINDING}]\d{{3}}(?!\d)|(?!))*+")
_SPACED = re.compile(r"(?<![\w.,/:])[1-9]\d{0,2}(?: \d{3}(?!\d)){1,6}(?:[.,]\d+)?(?![.,/:]?\d)")
_WRAPPED = re.compile(
    r"(?<![\d.,])\d[\d.,]{0,20}(?:(?<=[.,]) ?\r?\n *| ?\r?\n(?=[.,]))[\d.,]{0,20}\d(?![.,]?\d)"
    r"|(?<![\d.,])\d[\d,]{0,20}(?:\. | \.)\d\d(?=\n|\Z)"  # OCR often puts a space beside the point
)
_CUT_AMOUNT = re.compile(r"\d{1,3}(?:[.,]\s*\d{3})+(?:[.,]\s*|\s+[.,])\d\d|[\d,]+(?:\. | \.)\d\d")
_GAPS = re.compile(rf"[\s{_BINDING}]")
_WELL_FORMED = {
    mark: re.compile(
        # Ungrouped, in thousands, or in the lakhs and crores of South Asia.
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group}_]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})(?:[{mark}](\d+))?"
    )
    for mark, group in (".,", ",.")
}
_CELL_AFTER = re.compile(r",[^\s-]|([-/])\d\d?\1\d")
_CELL_BEFORE = re.compile(r"(?:,|\d([-/])\d\d?\1)\Z")
_OTHER_MARK = re.compile(r"(?<=\d)(?:[．٫·](?=\d)|[，٬](?=\d{3}(?!\d)))|[－‐‑０-９]|(?<=\d[.,])[¹²³⁰-⁹]{2}")
_USUAL_MARKS = str.maketrans("．٫·，٬－‐‑０１２３４５６７８９⁰¹²³⁴⁵⁶⁷⁸⁹", "...,,---" + "0123456789" * 2)
_TELLING = re.compile(r"\d[.,]\d\d$|^0[.,]|[.,].*[.,]|\d{4}[.,]|[.,]\d{4}")
_DATE_OR_TIME = re.compile(r"[0-3]?\d\.(?:0\d|1[0-2])\.|[0-2]?\d\.[0-5]\d ?(?i:uhr|uur|h|[ap]\.?m)\b")
_HEADING = re.compile(r"^\d\.\d\d\.?\s+[A-Z][a-z]", re.MULTILINE)
_REFERENCE = re.compile(
    r"(?:§|\b(?:v|version|section|clause|art|abs|nr|no|ip|tel))[.: ]{0,2}\Z", re.IGNORECASE
)


class Numeral(NamedTuple):
    start: int
    end: int
    readings: dict[str, Decimal]
    """By decimal mark. Empty for what is no number, such as 1.2.3."""
    inside: tuple[int, int] | None = None
    """The longer numeral that it may be a piece of, as 234,50 may be of 1 234,50."""


def with_usual_marks(text: str) -> str:
    """Other scripts' points, commas and minus signs as ASCII has them. No offset changes."""
    return text if text.isascii() else _OTHER_MARK.sub(lambda mark: mark[0].translate(_USUAL_MARKS), text)


def numerals(text: str) -> Iterator[Numeral]:
    spaced = [found.span() for found in _SPACED.finditer(text)]
    wrapped = list(_WRAPPED.finditer(text))
    longer = iter(sorted(spaced + [found.span() for found in wrapped if _CUT_AMOUNT.fullmatch(found[0])]))
    around = next(longer, None)
    for start, end in _runs(text):
        while around and around[1] <= start:
            around = next(longer, None)
        yield Numeral(start, end, read(text[start:end]), around if around and around[0] <= start else None)
    for start, end in spaced:
        yield Numeral(start, end, read(text[start:end]))
        rest = text.index(" ", start) + 1  # a quantity, then a price in thousands
        if " " in text[rest:end]:
            yield Numeral(rest, end, read(text[rest:end]), (start, end))
    for found in wrapped:
        yield Numeral(*found.span(), read("".join(found[0].split())))


def _runs(text: str) -> Iterator[tuple[int, int]]:
    for found in _RUN.finditer(text):
        start, end = found.span()
        if "," in found[0] and (
            _CELL_BEFORE.search(text, max(0, start - 5), start)
            or _CELL_AFTER.match(text, end)
            or not read(found[0])
        ):
            for cell in found[0].split(","):
                yield start, start + len(cell)
                start += len(cell) + 1
        else:
            yield start, end


def separates_cells(text: str, comma: int) -> bool:
    """Whether a comma between digits is one of a CSV row, and not part of a number."""
    origin = max(0, comma - _LONGEST)
    return any(origin + end == comma for _, end in _runs(text[origin : comma + _LONGEST]))


def read(numeral: str) -> dict[str, Decimal]:
    if len(numeral) > _LONGEST:
        return {}
    if numeral.isdecimal():
        return dict.fromkeys(".,", Decimal(numeral))
    numeral = _GAPS.sub("_", numeral)
    return {
        mark: Decimal(f"{parts[1].replace('.', '').replace(',', '').replace('_', '')}.{parts[2] or ''}")
        for mark, form in _WELL_FORMED.items()
        if (parts := form.fullmatch(numeral))
    }


def decimal_marks(text: str) -> list[str]:
    """The mark that the document's plain amounts use: none, if they are too mixed to tell."""
    votes: Counter[str] = Counter()
    for start, end in _runs(text):
        numeral = text[start:end]
        if _TELLING.search(numeral) and len(marks := read(numeral)) == 1 and _is_an_amount(text, start):
            votes.update(marks.keys())
    return [mark for mark, count in votes.items() if count >= _MAJORITY * votes.total()]


def _is_an_amount(text: str, start: int) -> bool:
    """Times, headings and versions have a dot in every language."""
    referred = _REFERENCE.search(text, max(0, start - 10), start)
    return not (referred or _DATE_OR_TIME.match(text, start) or _HEADING.match(text, start))
