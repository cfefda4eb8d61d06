"""One real run's output, copied afresh for each test."""

import csv
import io
import json
import shutil
import zipfile
from dataclasses import replace

import pytest

from fumehood_core.output import OutputFolder
from support.model import answer

FIELDS = {
    "vendor": "string",
    "total": "number",
    "lines": {"type": "list", "fields": {"what": "string", "amount": "number"}},
}
PIPELINE = {
    "specialists": {"bills": {"type": "reader", "kinds": ["text"], "prompt": "Read.", "fields": FIELDS}}
}
ACME = "From Acme Ltd, Leeds\nBolts 5.00\nNuts 7.50\nTotal due: 12.50\n"


def bill(vendor, total, *lines):
    return answer({"vendor": vendor, "total": total, "lines": [{"what": w, "amount": a} for w, a in lines]})


@pytest.fixture(scope="module")
def first_run(running_lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    lab = replace(running_lab, input=folder / "input", output=folder / "output")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("inner.txt", ACME)
    lab.add({"a.txt": ACME, "twin.txt": ACME, "z.zip": packed.getvalue(), "blank.txt": " \n"})
    lab.add({"good.txt": "Globex asks 3.00", "lines.txt": "Initech 9.00 Pens 4.00 Ink 5.00 [red]"})
    lab.model.reset()
    lab.model.on("Acme", bill("Acme Ltd", 99, ("Bolts", 5), ("Nuts", 7.5)))
    lab.model.on("Globex", bill("Globex", 3))
    lab.model.on("Initech", bill("Initech", 9, ("Pens", 41), ("Ink\x1b[31m[/x]", 5)))
    pipeline = lab.pipeline(PIPELINE)
    run = lab.run("--pipeline", pipeline)
    assert run.statuses == dict.fromkeys(("a.txt", "twin.txt", "z.zip/1", "lines.txt"), "review") | {
        "good.txt": "ok",
        "blank.txt": "no_text",
        "z.zip": "skipped",
    }, run.stderr
    return lab, pipeline, run.records


@pytest.fixture
def lab(first_run, tmp_path):
    lab = first_run[0]
    return replace(lab, output=shutil.copytree(lab.output, tmp_path / "output"))


def records(lab):
    with OutputFolder(lab.output) as output:
        found = {record.id: record for record in output.records()}
        assert found == {item_id: output.record(item_id) for item_id in found}
    return found


def signed(lab):
    return [row[0]["values"] for row in lab.sql("select correction from corrections.corrections order by id")]


def forge(lab, item_id, **changes):
    lines = map(json.loads, (lab.output / "results.jsonl").read_text().splitlines())
    forged = [json.dumps(line | changes if line["id"] == item_id else line) + "\n" for line in lines]
    (lab.output / "results.jsonl").write_text("".join(forged))


def test_flagged_items_are_shown_once_beside_evidence_and_doubts(lab, review):
    shown = review("--list").stdout
    assert "From “Acme Ltd”, Leeds" in shown
    assert '! "99" is not in the text' in shown
    assert "the same decision: twin.txt, z.zip/1" in shown
    assert shown.count("read by external") == 2
    assert "\x1b" not in shown
    assert r"Ink\x1b[31m[/x]" in shown
    assert signed(lab) == []


def test_a_correction_updates_every_twin_and_table_and_no_history(lab, review):
    history = {path: path.read_bytes() for path in (lab.output / "runs").rglob("*.*")}
    assert review("a.txt", "--set", "total=12,50").exit_code == 0

    for item_id in ("a.txt", "twin.txt", "z.zip/1"):
        record = records(lab)[item_id]
        assert (record.status, record.result["total"], record.overruled) == ("ok", 12.5, {"total": 99})
        assert record.correction.by
    with (lab.output / "results.csv").open(encoding="utf-8-sig") as file:
        row = next(csv.DictReader(file))
    assert (row["status"], row["total"], row["corrected"]) == ("ok", "12.5", "total")
    summary = json.loads((lab.output / "run.json").read_text())
    assert summary["statuses"] == {"ok": 4, "review": 1, "error": 1, "skipped": 1}
    assert summary["items"][0] == {"id": "a.txt", "status": "ok"}
    assert history
    assert history == {path: path.read_bytes() for path in (lab.output / "runs").rglob("*.*")}


def test_the_agent_writes_what_review_wrote_and_undo_restores_the_model(lab, review, first_run):
    _, pipeline, original = first_run
    review("a.txt", "--set", "total=12.50")
    review(str(lab.input / "twin.txt"), "--set", "lines.1.amount=7.25")
    review("blank.txt", "--set", "vendor=Hooli", "--accept")
    before = records(lab)
    assert before["a.txt"].result["total"] == 12.5
    assert before["a.txt"].correction.changed == ["total", "lines"]
    assert set(original["a.txt"].evidence) - set(before["a.txt"].evidence) == {"lines.1.amount"}
    assert before["blank.txt"].status == "ok"

    def outcomes(found):
        return {key: record.model_dump(exclude={"usage", "source"}) for key, record in found.items()}

    assert outcomes(lab.run("--pipeline", pipeline).records) == outcomes(before)
    assert "good.txt has no correction to undo" in review("a.txt", "good.txt", "--undo").stderr
    assert review("z.zip/1", "blank.txt", "--undo").exit_code == 0
    assert outcomes(records(lab)) == outcomes(original)


def test_a_person_corrects_accepts_and_skips(lab, review):
    done = review(typed="total=1.250\ntotal=12,50\nt\na\nvendor=Other\ns\n")
    assert "could be 1250 or a fraction" in done.stdout
    assert "Total due: 12.50" in done.stdout
    assert "The edits to lines.txt were not saved" in done.stdout
    assert "You checked 1 item, and changed 1.\n1 item left to review." in done.stderr
    assert [(values["vendor"], values["total"]) for values in signed(lab)] == [("Acme Ltd", 12.5)]


def test_a_failed_item_is_typed_in(lab, review):
    assert "nothing to accept" in review("blank.txt", "--accept").stderr
    review("blank.txt", "--set", "total=4")
    assert (records(lab)["blank.txt"].status, records(lab)["blank.txt"].result) == ("error", {"total": 4})
    review("--failed", typed="e\nHooli\n\nTea\nmuch\n4\na\n")
    record = records(lab)["blank.txt"]
    assert record.status == "ok"
    assert record.result == {"vendor": "Hooli", "total": 4, "lines": [{"what": "Tea", "amount": 4}]}


def test_a_sample_is_of_ok_items_that_nobody_has_checked(lab, review):
    assert "1/1  good.txt" in review("--sample", "5", typed="a\n").stdout
    assert records(lab)["good.txt"].correction.changed == []
    assert "both ok and unchecked" in review("--sample", "5").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lines.txt", "--set", "lines.0.amount=4"], "would also settle another doubt (lines.1.what"),
        (["a.txt", "good.txt", "--set", "lines.1.amount=4"], "and 0 adds a new one"),
        (["--accept"], "Name the item"),
        (["gone.txt", "--accept"], "has no item 'gone.txt'"),
        (["z.zip", "--accept"], "no specialist had it"),
    ],
)
def test_a_refusal_saves_nothing(lab, review, arguments, message):
    done = review(*arguments)
    assert (done.exit_code, signed(lab)) == (2, [])
    assert message in done.stderr


def test_a_mode_without_memory_is_refused(review):
    assert "MODE=kb" in review(MODE="agent").stderr


def test_nothing_is_signed_for_bytes_that_are_not_the_files(lab, review, first_run, tmp_path):
    changed = shutil.copytree(lab.input, tmp_path / "changed")
    (changed / "z.zip").write_bytes(b"other")
    assert "not about z.zip as that file is now" in review("z.zip/1", "--accept", "--input", changed).stderr
    forge(lab, "a.txt", sha256=first_run[2]["good.txt"].sha256)
    assert "not about a.txt as that file is now" in review("a.txt", "--set", "total=1").stderr
    assert signed(lab) == []


def test_a_record_cannot_slip_values_into_a_signature(lab, review):
    claimed = {
        "values": {"iban": "XX1", "total": 7},
        "changed": [],
        "by": "boss",
        "at": "2025-01-01T00:00:00Z",
    }
    result = {"vendor": "Globex", "total": 3, "lines": [], "iban": "XX1"}
    quote = {"quote": "Approved", "page": None, "start": 0, "end": 8}
    forge(lab, "good.txt", correction=claimed, result=result, evidence={"vendor": quote})
    shown = review("good.txt", "--list").stdout
    assert "boss" not in shown
    assert "the extracted text does not have this there" in shown
    review("good.txt", "--accept")
    assert signed(lab) == [{"vendor": "Globex", "total": 3, "lines": []}]

    forge(lab, "a.txt", result=result | {"lines": [{"what": "x", "amount": 1, "iban": "XX1"}]})
    assert "not as fumehood wrote it" in review("a.txt", "--accept").stderr
