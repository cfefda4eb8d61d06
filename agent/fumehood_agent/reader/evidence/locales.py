"""Month names and currency signs, from the Unicode CLDR through Babel. Each is loaded when first needed."""

import unicodedata
from collections import defaultdict
from contextlib import suppress
from functools import cache

_LANGUAGES = (
    "bg ca cs da de de_AT el es et fi fr hr hu id is it lt lv ms nb nl pl pt ro ru sk sl sr_Latn sv tr uk"
)
_ALSO_WRITTEN = {"mrz": "marz", "maerz": "marz", "setiembre": "septiembre"}


def names_month(word: str, month: int) -> bool:
    plain = _plain(word)
    plain = _ALSO_WRITTEN.get(plain, plain)
    months = _months("en en_GB").get(plain) or _months(_LANGUAGES).get(plain)
    return months is not None and month in months


@cache
def _months(languages: str) -> dict[str, set[int]]:
    from babel import Locale

    months = defaultdict(set)
    for language in languages.split():
        for forms in Locale.parse(language).months.values():
            for number, name in (*forms["wide"].items(), *forms["abbreviated"].items()):
                months[_plain(name.split()[-1].rpartition("’")[2])].add(number)  # Catalan has "d’abril"
    return dict(months)


def _plain(word: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", word.casefold())))


@cache
def currency_codes() -> frozenset[str]:
    from babel.core import get_global

    return frozenset(get_global("all_currencies"))


@cache
def currency_signs(code: str) -> frozenset[str]:
    """How the currency is written in English and at home, in lower case: MYR, RM, ringgit."""
    from babel import Locale, UnknownLocaleError

    if code not in currency_codes():
        return frozenset([code.lower()])
    english = Locale("en")
    name = english.currencies.get(code, code).split()[-1]
    signs = {code, name, f"{name}s", english.currency_symbols.get(code, code)}
    with suppress(UnknownLocaleError, ValueError):  # not every currency is one country's
        signs.add(Locale.parse(f"und_{code[:2]}").currency_symbols.get(code, code))
    if name in ("Dollar", "Peso"):
        signs |= {"$", f"{code[0]}$", f"{code[:2]}$", f"{code}$"}
    signs |= {"Rupee": {"Rs"}, "Franc": {"Fr"}, "Yuan": {"RMB", "元"}, "Yen": {"円"}}.get(name, set())
    return frozenset(unicodedata.normalize("NFKC", sign).lower().strip(".\u200f") for sign in signs)
