"""How often a search finds a passage with the answer: by words, by meaning, and by both."""

import random
from collections import defaultdict
from pathlib import Path
from pydoc_data.topics import topics
from statistics import mean

from bench.lab import Lab
from bench.meter import Failed
from bench.search.serving import Server, serving

HERE = Path(__file__).parent
WAYS = ("words", "meaning", "both")
VENDORS = ("Alder Glassware", "Brightwell Gases", "Corvid Couriers", "Dunmore Catering", "Elm Street Print")
GOODS = ("beakers", "nitrogen cylinders", "parcel deliveries", "sandwich platters", "posters", "gloves")


def measure(lab: Lab) -> list[str]:
    documents = _documents()
    lines = (HERE / "questions.txt").read_text().splitlines()[1:]
    questions, everything = [line.split(" | ") for line in lines], _folded(" ".join(documents.values()))
    if missing := [question for _, question, answer in questions if answer not in everything]:
        raise Failed(f"This Python's reference has no answer to: {missing}. The labels are for 3.11.")
    (folder := lab.root / "documents").mkdir()
    for name, text in documents.items():
        (folder / name).write_text(text)
    lab.measure(len(documents), "index", folder)
    ranks: dict[str, list[list[int]]] = defaultdict(list)
    with serving(lab) as server:
        for number, (sort, question, answer) in enumerate(questions):
            found = [_rank(server, question, answer, way) for way in WAYS]
            for group in ("all", "held out" if number % 2 else "the others", sort):
                ranks[group].append(found)
    return [
        "| Questions | Number | By | First | In 5 | In 10 | MRR |",
        "|---|---|---|---|---|---|---|",
        *(
            f"| {group} | {len(found)} | {way} | {_figures([each[column] for each in found])} |"
            for group, found in sorted(ranks.items())
            for column, way in enumerate(WAYS)
        ),
    ]


def _documents() -> dict[str, str]:
    """A handbook, Python's language reference, and 300 invoices that differ in little but their numbers."""
    documents = {"handbook.md": (HERE / "handbook.md").read_text()}
    documents |= {f"python-{name}.txt": text for name, text in topics.items()}
    chance = random.Random(0)
    for number in range(300):
        year = 2023 + number // 150
        documents[f"invoice-{number}.txt"] = (
            f"{chance.choice(VENDORS)}\nInvoice INV-{year}-{number % 150 + 1:03}\n"
            f"Your order: PO-{70000 + number * 37}\n{chance.randint(1, 150):03} {chance.choice(GOODS)}\n"
            f"Total: {chance.randint(20, 2100)} EUR\nDue date: {year}-{chance.randint(1, 12):02}-15\n"
        )
    return documents


def _rank(server: Server, question: str, answer: str, way: str) -> int:
    """0 where none of the first ten holds the answer."""
    hits = server.search(text=question, by=way)
    return next((rank for rank, hit in enumerate(hits, 1) if answer in _folded(hit["text"])), 0)


def _figures(ranks: list[int]) -> str:
    shares = [f"{mean(0 < rank <= most for rank in ranks):.0%}" for most in (1, 5, 10)]
    return " | ".join([*shares, f"{mean(rank and 1 / rank for rank in ranks):.2f}"])


def _folded(text: str) -> str:
    return " ".join(text.split())
