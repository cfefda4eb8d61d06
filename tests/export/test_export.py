"""Each workbook is read back by calamine, which shares no code with the writer."""

import io
import zipfile
from datetime import UTC, date, datetime

import pytest
from python_calamine import CalamineWorkbook

from fumehood.exporting import sheets
from fumehood.exporting.workbook import write_workbook
from fumehood_core.errors import SetupError
from fumehood_core.output import OutputFolder
from fumehood_core.records import NO_USAGE, Record, RunSummary, SpecialistUsed
from support.model import answer


def read(file):
    book = CalamineWorkbook.from_object(file)
    tables = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names
    }
    return {name: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]] for name, rows in tables.items()}


@pytest.fixture
def export(tmp_path):
    def write(*results, **fields):
        records = [Record(id=f"item{n}", status="ok", result=result) for n, result in enumerate(results)]
        (tmp_path / "results.jsonl").write_text("".join(f"{each.model_dump_json()}\n" for each in records))
        used = SpecialistUsed(type="reader", tools=[], model="m", recipe="r", fields=fields)
        summary = RunSummary(
            run_id="1", started=datetime.now(UTC), seconds=0, input="", complete=True, mock=False,
            specialists={"reader": used}, total=0, statuses={}, sources={}, usage=NO_USAGE, saved_usd=0,
        )  # fmt: skip
        file = io.BytesIO()
        with OutputFolder(tmp_path) as output:
            write_workbook(output, summary, file)
        file.seek(0)
        return file

    return write


def test_a_run_is_exported_without_following_a_link(lab, tmp_path):
    assert "Run `fumehood run` first" in lab.fumehood("export", "--output", tmp_path).stderr
    lab.add(dict.fromkeys(("a.txt", "b.txt"), "No. 00123 of 19 April 2025: 1,234.50, red"))
    lab.model.on("", answer({"number": "00123", "date": "2025-04-19", "total": 1234.5, "tags": ["red"]}))
    lab.run("--extract", "number, date:date, total:number, tags:list of strings")
    (lab.output / "results.xlsx").symlink_to(lab.input / "a.txt")

    done = lab.fumehood("export", "--output", lab.output)
    assert (done.returncode, done.stdout) == (0, f"{lab.output}/results.xlsx\n")
    assert (lab.input / "a.txt").read_text().startswith("No.")
    book = read(lab.output / "results.xlsx")
    item = {"id": "b.txt", "status": "ok", "duplicate_of": "a.txt", "model": "external"}
    values = {"number": "00123", "date": date(2025, 4, 19), "total": 1234.5, "tags": "red"}
    assert book["items"][1].items() >= (item | values).items()
    assert book["tags"][1] == item | {"value": "red", "row": "", "path": "tags.0"}


def test_each_list_has_a_sheet_whose_rows_lead_back_to_their_item(export):
    line = {"price": {"amount": 2.5, "currency": "EUR"}, "id": "L1", "days": ["2025-01-02"]}
    lines = {"type": "list", "fields": {"price": "money", "id": "string", "days": "list of dates"}}
    book = read(
        export({"rows": [{"lines": []}, {"lines": [line]}]}, None, lines=lines, unseen="list of strings")
    )
    assert list(book) == ["items", "lines", "lines.days", "unseen"]
    assert [(row["id"], row["row"], row["lines"]) for row in book["items"]] == [
        ("item0", 1, ""),
        ("item0", 2, "1 listed"),
        ("item1", "", ""),
    ]
    [row], [day] = book["lines"], book["lines.days"]
    assert (row["id"], row["row"], row["price"], row["price.currency"]) == ("item0", 2, 2.5, "EUR")
    assert row["result.id"] == "L1"
    assert (day["value"], day["path"]) == (date(2025, 1, 2), "rows.1.lines.0.days.0")


def test_text_stays_text(export):
    texts = ["=1+1", "{=A1}", "https://example.com", "2025-01-02", " 1e5", "<r><t>x</t></r>", "a\x01_x0041_"]
    file = export(*({"note": text} for text in texts))
    assert [row["note"] for row in read(file)["items"]] == texts
    sheet = zipfile.ZipFile(file).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet


def test_what_excel_would_round_or_garble_is_written_as_text(export):
    [row] = read(export({"big": 12345678901234567891, "old": "1850-05-06", "yes": True}, old="date"))["items"]
    assert (row["big"], row["old"], row["yes"]) == ("12345678901234567891", "1850-05-06", True)


def test_text_too_long_for_a_cell_is_kept_whole_in_another_sheet(export):
    text = "😀" * 17_000
    book = read(export({"note": text}))
    assert book["items"][0]["note"].startswith("[Too long for a cell")
    assert {row["cell"] for row in book["long text"]} == {"items!E2"}
    assert "".join(row["text"] for row in book["long text"]) == text


def test_any_list_gets_a_name_that_excel_takes(export):
    names = ["Items", "History", "a/b'", "x" * 40, "x" * 41]
    book = read(export({name: [1] for name in names}))
    assert list(book) == ["items", "Items (2)", "History (2)", "a_b_", "x" * 31, "x" * 27 + " (2)"]


def test_a_full_sheet_goes_on_in_another_and_too_many_columns_are_refused(export, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_ROWS", 3)
    book = read(export(*({"n": number} for number in range(5))))
    assert {name: [row["n"] for row in rows] for name, rows in book.items()} == {
        "items": [0, 1],
        "items (2)": [2, 3],
        "items (3)": [4],
    }
    with pytest.raises(SetupError, match="Excel holds 16,384"):
        export(dict.fromkeys(map(str, range(16_384)), 1))
