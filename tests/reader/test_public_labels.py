"""Evidence on real receipts and invoices, with their published labels standing in for the model."""

import asyncio
import json
import random
import re
import tempfile
from datetime import date, timedelta
from pathlib import Path

import pytest

from fumehood_agent.reader import read
from support.desk import FakeDesk, reader_of
from support.sandbox import SandboxServer

CORPUS = Path(__file__).parents[3] / "shared" / "corpus" / "extraction"

pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason="needs the public corpus")


@pytest.fixture(scope="module")
def labelled():
    """Each text or PDF as the sandbox extracts it, with its printed labels as (type, value)."""
    truth = json.loads((CORPUS / "truth.json").read_text())
    names = [name for name, entry in truth.items() if entry["kind"] != "image"]

    async def extract(server):
        async with server.client() as files:
            return [await files.extract((CORPUS / "items" / name).read_bytes()) for name in names]

    with tempfile.TemporaryDirectory() as folder, SandboxServer(Path(folder)) as server:
        documents = asyncio.run(extract(server))
    return [
        (extracted, list(printed(truth[name]["fields"], extracted.text)))
        for name, extracted in zip(names, documents, strict=True)
    ]


def printed(labels, text):
    """Labels also hold constants and typing errors. A crude search that errs towards yes drops those."""
    for name, label in labels.items():
        if isinstance(label, list):
            for line in label:
                yield from printed(line, text)
        elif name.startswith("date"):
            parts = [int(part) for part in re.findall(r"\d+", label)]
            year, month, day_of_month = parts if parts[0] > 31 else parts[::-1]
            day = date(2000 + year % 100, month, day_of_month)
            if label in text or re.search(rf"\b0?{day.day}\b.{{1,8}}{day.year}", text):
                yield "date", day.isoformat()
        elif name in ("total", "price_unit") or not isinstance(label, str):
            number = float(str(label).removeprefix("RM"))
            if f"{number:f}".rstrip("0").rstrip(".") in text.replace(",", "."):
                yield "number", number
        elif re.search(r"\W*".join(re.findall(r"\w", label)), text, re.IGNORECASE) and re.search(
            r"\w", label
        ):
            yield "string", label


def answered(extracted, labels):
    reader = reader_of({f"f{number}": kind for number, (kind, _) in enumerate(labels)})
    return asyncio.run(
        read(reader, extracted, FakeDesk({f"f{n}": value for n, (_, value) in enumerate(labels)}))
    )


def invent(kind, value, chance):
    """A near miss, which is harder to refuse than a value made up from nothing."""
    if kind == "number":
        return round(value + chance.randint(1, 999) / 100, 2)
    if kind == "date":
        return (
            date.fromisoformat(value) + timedelta(chance.choice([-1, 1]) * chance.randint(1, 400))
        ).isoformat()
    place = chance.choice([found.start() for found in re.finditer(r"\w", value)])
    others = [
        c for c in ("0123456789" if value[place].isdigit() else "aeinorst") if c != value[place].lower()
    ]
    return value[:place] + chance.choice(others) + value[place + 1 :]


def test_printed_labels_get_evidence(labelled):
    total, unfound = 0, []
    for extracted, labels in labelled:
        evidence = answered(extracted, labels).evidence
        total += len(labels)
        unfound += [label for number, label in enumerate(labels) if f"f{number}" not in evidence]
    print(f"{total - len(unfound)} of {total} in {len(labelled)} files; not found: {unfound}")
    assert total > 150
    assert len(unfound) <= 0.03 * total, unfound


def test_an_invented_value_goes_to_review(labelled):
    chance = random.Random(1)
    trials = [
        (extracted, (kind, invent(kind, value, chance)))
        for extracted, labels in labelled
        for kind, value in labels * 5
    ]
    passed = [label for extracted, label in trials if answered(extracted, [label]).status != "review"]
    print(f"{len(trials) - len(passed)} of {len(trials)}; passed: {passed}")
    assert len(passed) <= 0.01 * len(trials), passed
