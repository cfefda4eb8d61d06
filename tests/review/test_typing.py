import re

import pytest

from fumehood.reviewing.edits import edited
from fumehood_core.corrections import fits
from fumehood_core.fields import FieldSpec
from fumehood_core.typed import Mistyped

ROOT = FieldSpec(
    fields={
        "code": "string",
        "total": "number",
        "count": "integer",
        "price": "money",
        "date": "date",
        "paid": "boolean",
        "sort": ["Goods", "Services"],
        "tags": "list of strings",
        "lines": {
            "type": "list",
            "decimal": ",",
            "date_order": "mdy",
            "fields": {"amount": "number", "on": "date"},
        },
    }
)
LINES = [{"amount": number, "on": None} for number in (1, 2, 3)]
VALUES = dict.fromkeys(ROOT.fields) | {"price": {"amount": 1, "currency": "CHF"}, "tags": [], "lines": LINES}


@pytest.mark.parametrize(
    ("edit", "value"),
    [
        ("code= 00123=x ", "00123=x"),
        *(
            (f"total={text}", 1234.5)
            for text in ("1234.5", "1.234,50", "RM 1,234.50", "1\u202f234,5 €", "1'234.50")
        ),
        *((f"total={text}", -12.5) for text in ("-12,50", "(12.50)", "−12.5", "12.50-", "-$12.50")),
        ("total=0.125", 0.125),
        ("total=1.2340", 1.234),
        ("total=1,23,456.00", 123456),
        ("Total=", None),
        ("count=1.000.000", 1_000_000),
        ("price=12,50", {"amount": 12.5, "currency": "CHF"}),
        ("price=€12.50", {"amount": 12.5, "currency": "EUR"}),
        ("price.currency=usd", {"amount": 1, "currency": "USD"}),
        *(
            (f"date={text}", "2025-04-19")
            for text in ("2025-04-19", "19.4.2025", "4/19/2025", "19 april 2025", "Apr 19th, 2025")
        ),
        ("date=04/04/2025", "2025-04-04"),
        ("paid=No", False),
        ("sort=goods", "Goods"),
        ("tags=a; b;", ["a", "b"]),
    ],
)
def test_values_are_read_as_people_type_them(edit, value):
    values, [path] = edited(ROOT, VALUES, [edit])
    assert values == VALUES | {path: value}
    assert fits(ROOT, values)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("total=1.234", "total: 1.234 could be 1234 or a fraction. Type 1234, or 1.2340."),
        ("date=03/04/2025", "Type 2025-03-04 (4 March) or 2025-04-03 (3 April)."),
        ("date=14/03/25", "four-digit year"),
        ("date=2025-02-30", "is not a date"),
        *((f"total={text}", "is not a number") for text in ("nan", "1e999", "12k", "1.2.3", "12 50", "1-2")),
        ("total=0.12345678901234567890", "more digits"),
        ("count=2.5", "not a whole number"),
        ("price=$5", "three-letter code"),
        ("sort=food", "not one of: Goods, Services"),
        ("code=\udcff", "not valid text"),
        ("totl=1", "There is no field 'totl'"),
        ("total", "FIELD=VALUE"),
        ("lines.9.amount=1", "3 adds a new one"),
        ("lines=1", ".0.amount"),
    ],
)
def test_what_is_wrong_or_ambiguous_gets_a_message(edit, message):
    with pytest.raises(Mistyped, match=re.escape(message)):
        edited(ROOT, VALUES, [edit])


def test_entries_are_changed_added_and_removed_by_the_numbers_shown():
    edits = ["lines.0=", "lines.1=", "lines.2.on=03/04/2025", "lines.3.amount=1.234"]
    values, _ = edited(ROOT, VALUES, edits)
    assert values["lines"] == [{"amount": 3, "on": "2025-03-04"}, {"amount": 1234, "on": None}]
    assert [line["amount"] for line in VALUES["lines"]] == [1, 2, 3]
