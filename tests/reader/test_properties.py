"""Evidence, against values that Babel writes as each locale would."""

from datetime import date
from decimal import Decimal

from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fumehood_agent.reader.parts import split
from support.desk import document, judge, reader_of

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)

CURRENCIES = {
    "en_US": "USD", "en_GB": "GBP", "en_IN": "INR", "en_AU": "AUD", "de_DE": "EUR", "de_CH": "CHF",
    "fr_FR": "EUR", "es_ES": "EUR", "it_IT": "EUR", "nl_NL": "EUR", "pt_BR": "BRL", "pl_PL": "PLN",
    "cs_CZ": "CZK", "sv_SE": "SEK", "da_DK": "DKK", "nb_NO": "NOK", "fi_FI": "EUR", "ro_RO": "RON",
    "el_GR": "EUR", "ru_RU": "RUB", "uk_UA": "UAH", "tr_TR": "TRY", "ms_MY": "MYR", "lt_LT": "EUR",
    "ca_ES": "EUR",
}  # fmt: skip
locales = st.sampled_from(list(CURRENCIES))
cents = st.integers(-(10**11), 10**11) | st.integers(-(10**6), 10**6)
dates = st.dates(date(1950, 1, 1), date(2049, 12, 31))
awkward = st.text("0123456789.,-/ ()\n€$%aMKİß\u0301\u00a0²٣", max_size=40)


@seeded
@given(cents, locales)
def test_an_amount_is_found_and_its_near_misses_are_not(count, locale):
    amount, currency = Decimal(count) / 100, CURRENCIES[locale]
    text = f"Total: {format_currency(amount, currency, locale=locale)}\n"
    assert judge(text, "money", {"amount": float(amount), "currency": currency}).doubts == []
    digits = f"{abs(amount):.2f}"
    misses = {
        -amount,
        amount * 100,
        amount / 1000,
        Decimal(int(amount)),
        Decimal(digits[1:]),
        Decimal(digits[-2:]),
    }
    for miss in misses - {amount}:
        assert judge(text, "number", float(miss)).status == "review"


@seeded
@given(dates, locales, st.integers(-400, 400))
def test_a_written_date_is_found_and_no_other(day, locale, shift):
    text = f"Date: {format_date(day, 'long', locale=locale)}\n"
    other = date.fromordinal(day.toordinal() + shift)
    assert judge(text, "date", day.isoformat()).doubts == []
    assert judge(text, "date", other.isoformat()).status == ("review" if shift else "ok")


@seeded
@given(dates, st.sampled_from("/-."))
def test_a_date_in_digits_is_ok_only_if_it_reads_one_way(day, separator):
    text = day.strftime(f"%d{separator}%m{separator}%Y")
    two_ways = day.day <= 12 and day.day != day.month
    assert judge(text, "date", day.isoformat()).status == ("review" if two_ways else "ok")
    assert judge(text, {"type": "date", "date_order": "dmy"}, day.isoformat()).status == "ok"


@seeded
@given(st.lists(st.text("abcéßØж7", min_size=1, max_size=6), min_size=1, max_size=4), awkward)
def test_a_string_is_found_across_lines_and_case(words, before):
    quote = "\n ".join(words).upper()
    assert judge(f"{before} z\n{quote}\n", "string", " ".join(words)).status == "ok"


@seeded
@given(awkward, awkward, st.integers(-20, 20), dates)
def test_any_text_gives_a_true_quote_or_none(text, string, number, day):
    assume(text.strip())
    money = {"amount": number, "currency": "EUR"}
    for spec, value in (("string", string), ("number", number), ("money", money), ("date", day.isoformat())):
        answer = judge(text, spec, value)
        assert answer.evidence or answer.status == "review"
        assert all(text[found.start : found.end] == found.quote for found in answer.evidence.values())


@seeded
@given(st.lists(st.tuples(awkward, st.integers(0, 80)), min_size=2, max_size=5))
def test_splitting_loses_nothing(recipe):
    pages = document(*(text * times for text, times in recipe))
    parts = split(reader_of({"it": "string"}, part_characters=500), pages, pages.text)
    assert all(sum(piece.weight for piece in part) <= 500 for part in parts)
    kept = "".join(pages.text[piece.start : piece.end] for part in parts for piece in part)
    assert kept == "".join(page.text for page in pages.pages if page.text.strip())
