import csv
import json
from datetime import UTC, datetime

import pytest

from fumehood_core.corrections import corrected
from fumehood_core.fields import FieldSpec
from fumehood_core.output import OutputFolder
from fumehood_core.records import NO_USAGE, Correction, Doubt, Evidence, Record, RunSummary
from fumehood_core.tables import Tables

SUMMARY = RunSummary(
    run_id="1", started=datetime.now(UTC), seconds=0, input="", complete=True, mock=False, specialists={},
    total=0, statuses={}, sources={}, usage=NO_USAGE, saved_usd=0,
)  # fmt: skip


@pytest.fixture
def table(tmp_path):
    def write(*results, fields=()):
        with OutputFolder(tmp_path) as output, Tables(fields) as tables:
            for number, result in reversed(list(enumerate(results))):
                record = Record(id=f"item{number}", status="ok", result=result)
                tables.add(record, record.model_dump_json().encode())
            tables.write(output, SUMMARY)
        with (tmp_path / "results.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return write


def test_the_tables_are_in_order_of_id_and_read_back(table, tmp_path):
    rows = table({"vendor": 'Müller, "Söhne"'}, {"vendor": None})
    assert [(row["id"], row["vendor"]) for row in rows] == [("item0", 'Müller, "Söhne"'), ("item1", "")]
    assert (tmp_path / "results.csv").read_bytes().startswith(b"\xef\xbb\xbfid,status,")
    assert json.loads((tmp_path / "run.json").read_text())["items"][1] == {"id": "item1", "status": "ok"}
    with OutputFolder(tmp_path) as output:
        assert output.summary() == output.summary("1") == SUMMARY
        assert [record.id for record in output.records()] == ["item0", "item1"]
        assert list(output.records("1")) == list(output.records())


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("a;=1+1", "a;'=1+1"),
        ("-2+3", "'-2+3"),
        (["=1", "+2"], "'=1;' +2"),
        (-12.5, "-12.5"),
        ("2024-01-02", "2024-01-02"),
    ],
)
def test_a_cell_is_never_a_formula(table, value, cell):
    assert table({"field": value})[0]["field"] == cell


def test_each_field_has_its_columns_whatever_it_is_called(table):
    money = {"amount": 5, "currency": "EUR"}
    row = table({"total": None}, {"id": "7", "summary": "Mine", "total": money}, fields=["total", "unseen"])[
        1
    ]
    assert list(row)[4:9] == ["total", "total.currency", "unseen", "result.id", "summary"]
    assert (row["id"], row["result.id"], row["summary"], row["total"]) == ("item1", "7", "Mine", "5")


def test_many_gives_a_row_each_and_never_none(table):
    rows = table({"type": "bills", "rows": [{"total": 1}, {"total": 2}]}, {"rows": []})
    assert [(row["id"], row["row"], row["type"], row["total"]) for row in rows] == [
        ("item0", "1", "bills", "1"),
        ("item0", "2", "bills", "2"),
        ("item1", "", "", ""),
    ]


def test_a_correction_settles_only_the_fields_that_it_covers():
    quote = Evidence(quote="9", page=None, start=0, end=1)
    doubts = [Doubt(field=name, code="not_found", message=name) for name in ("total", "due")]
    record = Record(
        id="a", status="review", result={"total": 9, "due": "x"}, evidence={"total": quote}, doubts=doubts
    )
    correction = Correction(values={"total": 10, "gone": 1}, changed=["total"], by="x", at=datetime.now(UTC))

    number = FieldSpec(type="number")
    partly = corrected(record, correction, {"total": number, "due": FieldSpec()})
    assert (partly.status, partly.error.message) == ("review", "due")
    assert (partly.result, partly.overruled, partly.evidence) == ({"total": 10, "due": "x"}, {"total": 9}, {})
    assert corrected(record, correction, {"total": number}).status == "ok"
    assert corrected(record, correction, {"width": number}) == record


def test_a_correction_that_no_longer_fits_its_field_goes_to_review():
    record = Record(id="a", status="ok", result={"rows": [{"total": 9, "tax": 1}]})
    correction = Correction(values={"rows": [{"total": 10}]}, changed=["rows"], by="x", at=datetime.now(UTC))
    rows = FieldSpec(type="list", fields={"total": "number", "tax": "number"})

    after = corrected(record, correction, {"rows": rows})
    assert (after.status, after.error.code, after.result) == ("review", "correction_outdated", record.result)
