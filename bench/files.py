"""Made-up input folders. No two files are the same, and the same files come every time."""

import io
import random
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from PIL import Image

from bench.meter import Failed
from fumehood.injection import formats

EXTRACT = "vendor, total:number, date:date"
_WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "harbor", "iris", "juniper", "kelp"]

Writer = Callable[[int], str | bytes]


def make(folder: Path, count: int, *writers: Writer) -> Path:
    """The writers take turns. Files are named by their number."""
    if not folder.exists():
        folder.mkdir()
        for number in range(count):
            writer = writers[number % len(writers)]
            data = writer(number)
            path = folder / f"{number:06}.{_ENDINGS[writer]}"
            path.write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def require_invoice_facts(tool: str, answers: Mapping[str, Mapping[str, Any]], count: int) -> None:
    """`answers` are by file name."""
    for number in range(count):
        name, facts = f"{number:06}.txt", _facts(number)
        if {field: answers.get(name, {}).get(field) for field in facts} != facts:
            raise Failed(f"{tool} gave {answers.get(name)} for {name}, which says {facts}.")


def _facts(number: int) -> dict[str, Any]:
    chance = random.Random(number)
    return {
        "vendor": " ".join([*chance.sample(_WORDS, 2), "Ltd"]).title(),
        "total": chance.randrange(1000, 900_000) / 100,
        "date": str(date(2024, 1, 1) + timedelta(chance.randrange(700))),
    }


def invoice(number: int) -> str:
    facts = _facts(number)
    return (
        f"INVOICE {number:06}\n\nVendor: {facts['vendor']}\nDate: {facts['date']}\nBill to: Example Works\n\n"
        f"For goods and services supplied:\n{prose(number, 4)}\n\n"
        f"Total: {facts['total']:.2f}\n\nPayable within thirty days. Thank you for your order.\n"
    )


def prose(number: int, most_lines: int) -> str:
    chance = random.Random(number)
    lines = range(chance.randint(1, most_lines))
    return "\n".join(" ".join(chance.choices(_WORDS, k=chance.randint(3, 14))) for _ in lines)


def text(number: int) -> str:
    """Of many lengths, because files that measure the same would share a model call."""
    return f"Note {number}\n{prose(number, 200)}\n"


def _page(number: int) -> str:
    return f"Page {number}\n{prose(number, 55)}"


def _picture(number: int, image_format: str) -> bytes:
    chance, file = random.Random(number), io.BytesIO()
    blotches = Image.frombytes("RGB", (16, 12), chance.randbytes(16 * 12 * 3))
    size = chance.randint(400, 800), chance.randint(300, 600)
    smooth = image_format == "JPEG"
    blotches.resize(size, Image.Resampling.BILINEAR if smooth else Image.Resampling.NEAREST).save(
        file, image_format
    )
    return file.getvalue()


_OTHERS: dict[str, Writer] = {
    "jpg": lambda number: _picture(number, "JPEG"),
    "png": lambda number: _picture(number, "PNG"),
    "pdf": lambda number: formats.pdf(formats.pdf_text(_page(number))),
    "docx": lambda number: formats.docx(formats.word_text(_page(number))),
    "html": lambda number: formats.html(formats.paragraphs(_page(number))),
    "xlsx": lambda number: formats.xlsx(_page(number)),
    "eml": lambda number: formats.mail(_page(number)),
    "bin": lambda number: b"\0\1\2\3" + random.Random(number).randbytes(1000 + number),
}
_ENDINGS: dict[Writer, str] = {invoice: "txt", text: "txt"} | {each: name for name, each in _OTHERS.items()}
MIXED: tuple[Writer, ...] = (text, text, *_OTHERS.values())
