"""Made-up bills whose right answers are known, and an audit of an output folder against them."""

import csv
import gzip
import hashlib
import json
import re

from fumehood_core.folders import PARTIAL_PREFIX
from fumehood_core.records import Record
from support.made_files import zipped

FLAGS = ("--extract", "total:number", "--keep-text")
_NUMBER = re.compile(r"Bill (\d+)")


def text_of(number):
    return f"Bill {number}\nTotal: {7 * number + 1000}\n"


def bills(numbers):
    """Every 25th is in an archive."""
    return {
        f"{number:05}": zipped({"bill": text_of(number)}) if number % 25 == 24 else text_of(number)
        for number in numbers
    }


def asked_about(requests):
    return [int(_NUMBER.search(request["messages"][1]["content"])[1]) for request in requests]


def audit(output):
    """Fails on a torn file or a wrong record. Returns the numbers of the bills that are `ok`."""
    records = []
    for path in output.rglob("*"):
        if path.name.startswith(PARTIAL_PREFIX) or path.name == "trace.jsonl" or not path.is_file():
            continue
        data, place = path.read_bytes(), path.relative_to(output).parts
        if place[0] == "items":
            records.append(Record.model_validate_json(data))
        elif place[0] == "text":
            assert data.decode() == text_of(int(place[1][:5]))
        elif path.name == "run.json":
            assert json.loads(data)["format"] == 1
        elif path.name == "results.csv":
            assert data.endswith(b"\r\n")
            assert len({len(row) for row in csv.reader(data.decode().splitlines())}) == 1
        else:
            lines = gzip.decompress(data) if path.suffix == ".gz" else data
            records += map(Record.model_validate_json, lines.splitlines())
    finished = set()
    for record in records:
        if record.status == "ok":
            number = int(record.id[:5])
            assert record.result == {"total": 7 * number + 1000}, record
            assert record.sha256 == hashlib.sha256(text_of(number).encode()).hexdigest(), record
            finished.add(number)
    return finished


def audit_finished(output, numbers):
    """Also fails unless each bill is `ok` in every table, and no draft of a file is left."""
    assert audit(output) == set(numbers)
    summary = json.loads((output / "run.json").read_bytes())
    with (output / "results.csv").open(encoding="utf-8-sig", newline="") as table:
        rows = [{"id": row["id"], "status": row["status"]} for row in csv.DictReader(table)]
    assert (summary["complete"], summary["items"]) == (True, rows)
    assert [int(row["id"][:5]) for row in rows if row["status"] == "ok"] == list(numbers)
    assert len(list((output / "items").rglob("*.json"))) == len(rows)
    assert not list(output.rglob(f"{PARTIAL_PREFIX}*"))
