"""The table's arithmetic, and what it says that it left out."""

import random
from fractions import Fraction

import pytest

from fumehood_assistant.errors import Refusal
from fumehood_assistant.search.rows import table_of
from fumehood_assistant.table.querying import MOST_ROWS, query_table
from fumehood_core.assistant.answering import TableQuery
from fumehood_core.records import Record

SUM = [{"function": "sum", "field": "total"}]
BY_VENDOR = [{"field": "vendor"}]


def invoice(id, vendor="Acme", amount=1.0, currency="EUR", *, status="ok", sha256=None, model=None, **more):
    total = None if amount is None else {"amount": amount, "currency": currency}
    result = {"vendor": vendor, "total": total, **more}
    return Record(id=id, sha256=sha256 or id, kind="text", status=status, model=model, result=result)


def ask(records, **query):
    return query_table(table_of(records, {"date": "date"}), TableQuery.model_validate(query))


def test_the_total_by_vendor_is_exact_and_says_what_it_left_out():
    result = ask(
        [
            invoice("a", "Acme Ltd", 0.1),
            invoice("b", " ACME  ltd", 0.2),
            invoice("c", "Acme Ltd", 5.0, "USD"),
            invoice("d", "Acme Ltd", 0.1, sha256="a"),
            invoice("e", "Acme Ltd", 99.0, status="review"),
            invoice("f", "Hooli", None),
            invoice("g", " ", 7.0, model="mock-model"),
            Record(id="h", status="error"),
        ],
        group_by=BY_VENDOR,
        measures=SUM,
    )
    assert result.columns == ["vendor", "total.currency", "sum(total)"]
    assert result.rows == [
        ["Acme Ltd", "EUR", "0.30"],
        ["Acme Ltd", "USD", "5.00"],
        ["Hooli", None, None],
        [None, "EUR", "7.00"],
    ]
    assert result.files == ["a", "b", "c", "g"]
    assert result.notes == [
        "Left out, under review: 1 (e).",
        "Left out, in error: 1 (h).",
        "Left out, a copy of a file that is counted: 1 (d).",
        "Values of vendor whose spellings differ in case or spacing, each taken as one: 1.",
        "Not in sum(total), with no total: 1 (f).",
        "Filled in by the mock, a fake model: 1 (g).",
    ]


def test_sums_agree_with_whole_cents():
    rng = random.Random(8)
    bills = [
        (rng.choice("ABC"), rng.choice(["EUR", "USD"]), rng.randint(-(10**12), 10**13)) for _ in range(500)
    ]
    records = [invoice(str(n), v, cents / 100, currency) for n, (v, currency, cents) in enumerate(bills)]
    rows = ask(records, group_by=BY_VENDOR, measures=SUM).rows
    assert len(rows) == 6
    for vendor, currency, total in rows:
        assert Fraction(total) * 100 == sum(bill[2] for bill in bills if bill[:2] == (vendor, currency))


def test_review_and_copies_count_when_asked_for():
    records = [invoice("a"), invoice("b", sha256="a"), invoice("c", status="review")]
    assert ask(records, measures=SUM).rows == [["EUR", "1.00"]]
    result = ask(records, measures=SUM, include=["review", "duplicates"])
    assert result.rows == [["EUR", "3.00"]]
    assert result.notes == ["Counted though under review: 1 (c).", "Counted though a copy of another: 1 (b)."]
    assert ask(records, group_by=[{"field": "status"}]).rows == [["ok", 1], ["review", 1]]


def test_a_copy_counts_when_its_original_is_outside_the_query():
    records = [invoice("2024/a"), invoice("2025/a", sha256="2024/a")]
    where = [{"field": "id", "op": "starts_with", "value": "2025/"}]
    assert ask(records, where=where, measures=SUM).rows == [["EUR", "1.00"]]


def test_the_rows_of_one_file_are_not_copies_of_each_other():
    rows = {"rows": [{"total": 2}, {"total": 2}]}
    records = [Record(id=id, sha256="same", status="ok", result=rows) for id in "ab"]
    assert ask(records, measures=SUM).rows == [[4]]


def test_an_attachment_that_may_repeat_its_mail_is_named():
    attachment = invoice("m.eml/1").model_copy(update={"parent": "m.eml"})
    [note] = ask([invoice("m.eml"), attachment], measures=SUM).notes
    assert note == "Counted as well as the mail or archive that holds it: 1 (m.eml/1)."


def test_a_plain_number_is_split_by_a_currency_column_that_varies():
    def bills(*currencies):
        results = [{"total": 1.5, "currency": currency} for currency in currencies]
        return [Record(id=str(n), status="ok", result=result) for n, result in enumerate(results)]

    assert ask(bills("EUR", "eur", "USD"), measures=SUM).rows == [["EUR", "3"], ["USD", "1.5"]]
    assert ask(bills("EUR", "eur"), measures=SUM).rows == [["3"]]


@pytest.mark.parametrize(
    ("by", "labels"),
    [
        ("month", ["2024-12", "2025-03", "2025-04", None]),
        ("quarter", ["2024-Q4", "2025-Q1", "2025-Q2", None]),
        ("year", ["2024", "2025", None]),
    ],
)
def test_dates_group_by_period(by, labels):
    dates = ["2025-04-01", "2025-03-31", "2024-12-31", None]
    result = ask([invoice(str(date), date=date) for date in dates], group_by=[{"field": "date", "by": by}])
    assert [label for label, _ in result.rows] == labels


def test_a_file_with_nothing_to_test_is_named():
    records = [invoice("a", date="2025-01-01"), invoice("b", date=None), invoice("c", "Hooli", date=None)]
    where = [{"field": "date", "op": ">=", "value": "2025-01-01"}, {"field": "vendor", "value": "acme"}]
    assert ask(records, where=where, measures=SUM).notes == [
        "Left out, with no date or vendor to test: 1 (b)."
    ]


def test_line_items_are_rows_and_their_invoice_counts_once():
    paper, ink = {"what": "Paper", "amount": 1.1}, {"what": "ink", "amount": 2}
    records = [
        invoice("a", amount=4.2, lines=[paper, paper, ink]),
        invoice("b", amount=1.1, currency="USD", lines=[paper]),
        invoice("c", lines=[]),
    ]
    measures = [{"function": "sum", "field": "lines.amount"}, *SUM, {"function": "count"}]
    result = ask(records, where=[{"field": "lines.what", "value": "paper"}], measures=measures)
    assert result.rows == [["EUR", "2.2", "4.20", 2], ["USD", "1.1", "1.10", 1]]
    assert result.notes == ["Left out, with no lines: 1 (c)."]
    assert ask(records, where=[{"field": "id", "value": "c"}], select=["lines.amount"]).rows == []


def test_a_list_of_words_groups_by_entry():
    records = [invoice("a", skills=["SQL", "Go"]), invoice("b", skills=["SQL", "sql"])]
    assert ask(records, group_by=[{"field": "skills", "by": "entry"}]).rows == [["Go", 1], ["SQL", 2]]


def test_each_measure():
    records = [
        invoice("a", "A", 1.0),
        invoice("b", "a", 2.0),
        invoice("c", "B", 2.0),
        invoice("d", "B", None),
    ]
    measures = [{"function": name, "field": "total"} for name in ("avg", "min", "max", "count")]
    measures.append({"function": "count_distinct", "field": "Vendor "})
    assert ask(records, measures=measures).rows[0] == ["EUR", "1.666667", "1.00", "2.00", 3, 2]


def test_no_rows_count_as_0_and_have_no_sum():
    nobody = [{"field": "vendor", "value": "'; drop table rows; --"}]
    assert ask([invoice("a")], where=nobody, measures=[{"function": "count"}]).rows == [[0]]
    assert ask([invoice("a")], where=nobody, measures=SUM).rows == []


def test_a_ranking_is_by_number_and_says_that_it_is_cut_and_mixes_currencies():
    records = [invoice("a", amount=9.0), invoice("b", amount=None), invoice("c", amount=10.0, currency="USD")]
    result = ask(records, select=["vendor"], order_by={"column": "total", "descending": True}, limit=2)
    assert result.rows == [["c", "Acme", "10.00", "USD"], ["a", "Acme", "9.00", "EUR"]]
    assert result.notes == [
        "total is in several currencies, and was compared by its figure alone.",
        "Only the first 2 of 3 rows are shown.",
    ]


def test_a_listing_is_bounded():
    result = ask([invoice(f"{n:03}") for n in range(250)], limit=10_000, select=None)
    assert (len(result.rows), result.total_rows, result.total_files) == (MOST_ROWS, 250, 250)
    assert result.columns == ["id", "vendor", "total", "total.currency"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"group_by": [{"field": "supplier"}]}, "no column 'supplier'.*vendor, total.*lines.amount"),
        ({"measures": [{"function": "sum", "field": "vendor"}]}, "vendor does not hold numbers"),
        ({"measures": [{"function": "sum"}]}, "sum needs a field"),
        ({"group_by": [{"field": "vendor", "by": "month"}]}, "vendor does not hold dates"),
        ({"measures": SUM, "select": ["vendor"]}, "Group by vendor"),
        ({"measures": SUM, "order_by": {"column": "vendor"}}, r"one of: sum\(total\)"),
        ({"select": ["lines.amount", "taxes.rate"]}, "lines and taxes in two queries"),
    ],
)
def test_a_bad_query_says_what_would_do(query, message):
    with pytest.raises(Refusal, match=message):
        ask([invoice("a", lines=[{"amount": 1}], taxes=[{"rate": 19}])], **query)
