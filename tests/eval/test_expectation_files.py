import pytest

from fumehood.evaluation.expectations import load_suite
from fumehood_core.errors import SetupError
from support.outputs import record, write_run

RECORDS = [
    record("a.pdf", {"vendor_name": "Müller, AG", "total": 1234.5, "date": "2026-01-31"}),
    record("b.pdf", {"vendor_name": "Acme", "total": None, "date": "2026-02-01"}),
]
CLEAN = 'id,vendor_name,total,date\na.pdf,"Müller, AG",1234.5,2026-01-31\nb.pdf,Acme,,2026-02-01\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n,,,,,\n\n"),
        'Labels for "March, all\n\n' + CLEAN,
        CLEAN.replace("id,vendor_name,total", "ID, Vendor Name, Total "),
        "sep=;\nid;vendor_name;total;date\na.pdf;Müller, AG;1.234,50;31.01.2026\nb.pdf;Acme;;01.02.2026\n",
        "id\tvendor_name\ttotal\tdate\r\na.pdf\tMüller, AG\t$1,234.50\t1/31/2026\r\n"
        "b.pdf\tAcme\tnull\t2/1/2026\r\n".encode("utf-16"),
    ],
)
def test_csv_as_people_save_it(tmp_path, grade, content):
    write_run(tmp_path, RECORDS)
    verdict = grade(content)
    assert verdict.passed
    assert {name: score.right for name, score in verdict.fields.items()} == {
        "vendor_name": 2,
        "total": 2,
        "date": 2,
    }


def test_a_blank_cell_expects_no_value_and_a_star_is_not_scored(tmp_path, grade):
    write_run(tmp_path, [*RECORDS, record("c.png", {"width": 1})])
    assert not grade("id,total\na.pdf,\n").passed
    verdict = grade("id,total,width,# notes\na.pdf,*,,smudged\nc.png,,1,\n")
    assert (verdict.passed, list(verdict.fields)) == (True, ["width"])


def test_a_copy_of_results_csv_is_a_suite(tmp_path, grade):
    result = {
        "kind": "invoice",
        "model": "=A1",
        "summary": "-5 degrees",
        "total": {"amount": 12.5, "currency": "EUR"},
        "buyer": {"name": "Jo"},
        "tags": ["x", "y"],
        "lines": [{"amount": 1.125}],
        "paid": False,
    }
    rows = {"bank": "B", "rows": [{"sum": 1}, {"sum": 2}]}
    write_run(tmp_path, [record("=a", result), record("b", rows), record("c", status="error")])
    table = (tmp_path / "output/results.csv").read_text("utf-8")
    verdict = grade(table)
    assert verdict.passed, verdict
    assert {"kind", "model", "total.currency", "buyer.name", "lines.amount", "sum"} <= verdict.fields.keys()
    assert not grade(table.replace("EUR", "USD")).passed


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_from_windows(tmp_path, encoding):
    (tmp_path / "e.json").write_text('{\r\n"é": {"Status": "Review"}}\r\n', encoding)
    assert load_suite(tmp_path / "e.json").expectations["é"].status == "review"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("e.json", '{\n"a": {},\n}', "line [23].*no comma before"),
        ("e.json", '{"a": {}, "a": {"kind": "pdf"}}', "`a` is there twice"),
        ("e.json", '{"a": {"result": {"x": NaN}}}', "NaN is not"),
        ("e.json", '["a"]', "must map each item's ID"),
        ("e.csv", "file,total\na,1\n", "no column named `id`"),
        ("e.csv", "id,total,Total\na,1,2\n", "two columns named `total`"),
        ("e.csv", "id,total\na,1\nb,1,234.50\n", "line 3: `234.50` is under no heading"),
        ("e.csv", "id,total\na,1\na,2\n", "line 3: `a` is there twice"),
        ("e.csv", "id,total\n,1\n", "line 2: this row has no ID"),
        ("e.csv", 'id,total\na,"1\nb,2\n', "line 2.*quotes"),
        ("e.csv", "id,row,total\na,2,1\n", "numbered 1, 2, 3"),
        ("e.csv", "id,vendor\na,Müller\n".encode("cp1252"), "line 2: this is not UTF-8"),
        ("e.xlsx", "PK", "Save it as CSV"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(SetupError, match=message):
        load_suite(tmp_path / name)
