"""Conditions as people type them, on typed columns."""

import pytest

from fumehood_assistant.search.filtering import matching
from fumehood_assistant.search.rows import table_of
from fumehood_core.assistant.conditions import parse_condition
from fumehood_core.errors import SetupError
from fumehood_core.records import Record

RESULTS = {
    "a": {"vendor": "ACME  Ltd ", "total": {"amount": 1250.5, "currency": "EUR"}, "day": "2025-04-19"},
    "B": {"vendor": "O'Neil, Sons", "total": {"amount": 99, "currency": "USD"}, "day": "2024-12-01"},
    "c": {"vendor": "Cafe\u0301", "paid": True, "kind": "bill"},
}
TABLE = table_of(
    [Record(id=name, status="ok", kind="pdf", result=result) for name, result in RESULTS.items()],
    {"total": "money", "day": "date", "tax": "number"},
)


def passing(typed):
    return "".join(TABLE.filter(matching(TABLE, [parse_condition(typed)]))["id"].to_pylist())


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        ("total>100", "a"),
        ("  Total   >=  €1.250,50 ", "a"),
        ("total <> 99", "a"),
        ("total.currency=usd", "B"),
        ("total=", "c"),
        ("tax>0", ""),
        ("day < 1 Jan 2025", "B"),
        ("day=19/04/2025", "a"),
        ("day starts with 2025-04", "a"),
        ("vendor == 'acme ltd'", "a"),
        ("vendor=CAFÉ", "c"),
        ("vendor CONTAINS o'neil", "B"),
        ("vendor~%", ""),
        ('vendor in ("O\'Neil, Sons", café)', "Bc"),
        ('vendor="x\' or 1=1 --"', ""),
        ("vendor=\0\udcff", ""),
        ("paid=yes", "c"),
        ("id=b", ""),
        ("kind=bill", "c"),
        ("item.kind=pdf", "aBc"),
    ],
)
def test_a_condition_is_read_as_it_was_meant(typed, ids):
    assert passing(typed) == ids


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("total", "is not a condition"),
        ("totl>1", "no column 'totl'. There are: id, status"),
        ("source=memory", "no column 'source'"),
        ("total>lots", "is not a number"),
        ("total>", "A value is missing"),
        ("total>1.250", "could be 1250 or a fraction"),
        ("day>03/04/2025", "reads two ways"),
        ("vendor=acme and total>5", "two conditions"),
    ],
)
def test_an_unclear_condition_is_refused(typed, message):
    with pytest.raises(SetupError, match=message):
        passing(typed)


def test_values_of_mixed_types_or_past_64_bits_lose_no_row():
    results = [{"mixed": 1, "huge": 10**30, "day": "2025-01-01"}, {"mixed": "one", "huge": 2, "day": "soon"}]
    table = table_of([Record(id="a", status="ok", result=each) for each in results], {"day": "date"})
    assert table.select(["mixed", "huge", "day"]).to_pydict() == {
        "mixed": ["1", "one"],
        "huge": [str(10**30), "2"],
        "day": ["2025-01-01", "soon"],
    }


def test_a_filter_takes_for_one_what_a_group_does():
    names = {"a": "Straße AG", "b": "STRASSE  AG", "c": "Strand AG"}
    table = table_of([Record(id=id, status="ok", result={"vendor": name}) for id, name in names.items()], {})
    assert matching(table, [parse_condition("vendor != strasse ag")]).to_pylist() == [False, False, True]
