"""Card and account numbers, told from a business's other numbers by check digits and by labels."""

import re
from collections.abc import Iterator
from functools import cache

from stdnum import iban, luhn, numdb

Place = tuple[int, int]

_LABEL_REACH = 40
GAP = r"(?: {1,2}| ?[-.] ?)"
NUMBER_WORD = r"(?:[ .-]{0,2}(?:number|num|no|nr|nummer|n[°º]|#))?"
BETWEEN = r"""(?: is)?[\s:.#=*"'|]{0,8}"""
"""From a label to its value."""
DATE = re.compile(r"(?:\d\d?([-./])\d\d?\1(?:\d{4}|\d\d)|(?:19|20)\d\d([-./])\d\d?\2\d\d?)(?![-./]?\d)")
DECIMALS = re.compile(r"[.,]\d\d(?![\d,.]?\d)")

_REFERENCE = re.compile(
    r"(?i)(?:\b(?:invoice|inv|order|po|ref|reference|receipt|tracking|serial|sku|isbn|ean|gtin|imei|vat|total"
    rf"|amount|rechnungs?|bestell|auftrags|facture|factura|commande)(?:[ _]id)?{NUMBER_WORD}{BETWEEN}"
    r"|[$€£¥] ?)\Z"
)
_CARD = re.compile(
    rf"(?<![^\W_])(?<!\d\.)(?=([2-6]\d{{13,18}}|[2-6]\d{{3}}{GAP}(?:\d{{4}}{GAP}\d{{4}}{GAP}\d{{3,4}}"
    rf"|\d{{6}}{GAP}\d{{4,5}}))(?!\d)({GAP}\d{{3}}(?!\d))?)",
    re.ASCII,
)
_ISSUED = re.compile(r"3\d{13,15}|(?:2[2-7]|[3-6]\d)\d{14}(?:\d{3})?")
_IBAN = re.compile(rf"(?i)(?<![a-z0-9])(?=([a-z]{{2}} ?\d\d(?:(?:{GAP}|\r?\n)?[a-z0-9]){{11,30}}))", re.ASCII)
_GROUP = re.compile(r"[^\W_]+")
_LABELLED_ACCOUNT = re.compile(
    r"(?i)(?<![a-z])(?:iban|account|acct?|a/c|sort[ _]code|routing|aba|bsb|konto|kto|blz|compte|cuenta|conto"
    rf"|rekening)_?{NUMBER_WORD}{BETWEEN}((?:[a-z]{{2}}\d\d ?(?:[a-z]{{4}} ?)?)?\d(?:[ -]?\d){{5,30}})(?!\d)"
)


def is_reference(text: str, start: int) -> bool:
    """Whether the words before say that this is an invoice's number, an amount or the like."""
    return bool(_REFERENCE.search(text, max(0, start - _LABEL_REACH), start))


def digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def cards(text: str) -> Iterator[Place]:
    for found in _CARD.finditer(text):
        for end in (found.end(2), found.end(1)):
            number = digits(text[found.start() : max(end, 0)])
            if _ISSUED.fullmatch(number) and luhn.is_valid(number) and not is_reference(text, found.start()):
                yield found.start(), end
                break


def accounts(text: str) -> Iterator[Place]:
    for found in _IBAN.finditer(text):
        number, length = "", _iban_length(found[1][:2].upper())
        for group in _GROUP.finditer(text, *found.span(1)) if length else ():
            number += group[0]
            if len(number) == length and iban.is_valid(number, check_country=False):
                yield found.start(), group.end()
                break
    for found in _LABELLED_ACCOUNT.finditer(text):
        is_date = DATE.match(found[1]) and len(digits(found[1])) > 6  # a sort code looks like a short date
        if not is_date and not DECIMALS.match(text, found.end()):
            yield found.span(1)


@cache
def _iban_length(country: str) -> int | None:
    layout = numdb.get("iban").info(country)[0][1].get("bban")  # such as 4!a6!n8!n
    return 4 + sum(map(int, re.findall(r"\d+", layout))) if layout else None
