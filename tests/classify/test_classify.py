import bz2
import gzip
import io
import json
import lzma
import random
import struct
import tarfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from fumehood_agent.classify import classify
from fumehood_core.plugins.catalogue import kinds

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def classified(data, head_bytes=1 << 20):
    def read_at(offset, count):
        assert 0 <= offset < offset + count <= len(data)
        return data[offset : offset + count]

    return classify(data[:head_bytes], len(data), read_at)


def kind(data):
    return classified(data)[0]


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def ole(top, nested=""):
    """A container whose root holds one stream and a storage, which holds another."""
    none = 0xFFFFFFFF

    def entry(name, right=none, child=none):
        return (name.encode("utf-16-le").ljust(68, b"\0") + struct.pack("<3I", none, right, child)).ljust(128)

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(30, b"\0") + b"\x09".ljust(18, b"\0") + b"\x01"
    table = struct.pack("<2I", 0xFFFFFFFD, 0xFFFFFFFE).ljust(512, b"\xff")
    entries = entry("Root Entry", child=1) + entry("Pool", right=2, child=3) + entry(top) + entry(nested)
    return header.ljust(512, b"\0") + table + entries


@pytest.mark.skipif(not CORPUS.exists(), reason="the public test files are absent")
def test_every_public_file_gets_its_kind():
    truth = json.loads((CORPUS / "truth.json").read_text())
    found = {name: kind((CORPUS / "items" / name).read_bytes()) for name in truth}
    assert found == {name: facts["kind"] for name, facts in truth.items()}


@pytest.mark.parametrize(
    "image_format",
    "AVIF BMP DDS DIB GIF ICO JPEG JPEG2000 PCX PNG PPM QOI SGI TGA TIFF WEBP".split(),  # noqa: SIM905
)
@pytest.mark.parametrize("colour", ["white", "black", (65, 66, 67)])
def test_images_even_when_their_pixels_look_like_text(image_format, colour):
    buffer = io.BytesIO()
    Image.new("RGB", (64, 48), colour).save(buffer, image_format)
    assert kind(buffer.getvalue()) == "image"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "BMW service invoice, 12 March\nTotal 120.00",
        "MZ Holdings owes us for the last quarter. " * 4,
        "PK Nair, account 12",
        "P1 incident: the database is down",
        "P1 10 20 are the ports to open",
        "P4 10 20 are the ports to open, and 30 and 40 are the ones to close",
        "ID3 tags are explained below",
        "BZh9 is how bzip2 begins",
        "From here on, all is well.\nNote: really",
        "From: Acme Ltd\nTo: Jo Bloggs\nDate: 3 March 2026\nSubject: Invoice 12\n\nTotal 5",
        "From: billing@acme.example\nTo: jo@example.com\nDate: 2026-03-03\n\nTotal 5",
        "From: billing@acme.example\nSubject: Invoice\nTotal: 5.00\n",
        "From: Acme\nReceived: by hand\n\nThanks",
        "A PDF begins like this:\n%PDF-1.4\n1 0 obj\nand so on.",
        '<?xml version="1.0"?><table><tr><td>1</td></tr></table>',
        "<table><row><cell>1</cell></row></table>",
        '<!-- logo --><!DOCTYPE svg PUBLIC "x"><svg><a><title>t</title></a></svg>',
        '<p align="center"><img src="logo.png"></p>\n\n# A README\n',
        "\x1b[31mred\x1b[0m\n",
        "a log line\n" * 30 + "\0",
    ],
)
def test_text_that_resembles_something_else(text):
    assert kind(text.encode()) == "text"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_with_and_without_a_mark(encoding, mark):
    for text in ["hi", "Müller", "Счёт на оплату", "請求書です。合計は千円。\n", "청구서 합계", "ok 🙂\r\n"]:
        assert kind((mark + text).encode(encoding)) == "text", text
    assert kind(f"{mark}<!DOCTYPE html><p>é".encode(encoding)) == "document"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Müller", "cp1252"), ("Счёт", "koi8-r"), ("請求書", "shift_jis"), ("청구서", "iso2022_kr")],
)
def test_legacy_encodings(text, encoding):
    assert kind(text.encode(encoding)) == "text"


MAIL = b"From: a@example.com\nTo: b@example.com\nSubject: Hi\n\nHello\n"
ENVELOPE = b"From a@example.com Mon Jan  4 10:00:00 2027\n"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"GIF89a is a format", ("image", "image/gif")),
        (b"P2\n# c\n2 2\n9\n1 2 3 4\n", ("image", "image/x-portable-anymap")),
        (b"\r\njunk%PDF-1.4\n1 0 obj\n%%EOF\n", ("pdf", "application/pdf")),
        (b"<div><p>One<br>two</div>", ("document", "text/html")),
        (b'<?xml version="1.0"?>\n<!-- c -->\n<html xmlns="x">', ("document", "text/html")),
        (MAIL, ("email", "message/rfc822")),
        (b"X-Odd: 1\nnot a header\nMessage-ID: <1@x>\nSubject: s\n\n.", ("email", "message/rfc822")),
        (ENVELOPE + MAIL, ("email", "message/rfc822")),
        ((ENVELOPE + MAIL + b"\n") * 2, ("email", "application/mbox")),
        (gzip.compress(b"x", mtime=0), ("archive", "application/gzip")),
        (bz2.compress(b"x"), ("archive", "application/x-bzip2")),
        (lzma.compress(b"x"), ("archive", "application/x-xz")),
        (b"\x28\xb5\x2f\xfd\x04\x58", ("archive", "application/zstd")),
        (b"Rar!\x1a\x07\x01\0", ("archive", "application/vnd.rar")),
        (b"\0\0\0\x18ftypisom\0\0\0\0isommp41", ("binary", "video/mp4")),
        (b"\0\0\0\x18ftypmif1\0\0\0\0mif1avif", ("image", "image/avif")),
        (b"RIFF\x24\0\0\0WAVEfmt ", ("binary", "audio/wav")),
        (bytes(1024), ("binary", "application/octet-stream")),
        (ole("WordDocument", nested="Workbook"), ("document", "application/msword")),
        (ole("Workbook", nested="WordDocument"), ("table", "application/vnd.ms-excel")),
        (ole("PowerPoint Document"), ("document", "application/vnd.ms-powerpoint")),
        (ole("EncryptedPackage"), ("document", "application/encrypted")),
        (ole("Catalog"), ("binary", "application/x-ole-storage")),
        (ole("")[: 1024 + 76] + b"\xff" * 52, ("binary", "application/x-ole-storage")),
        (ole("WordDocument")[:600], ("document", "application/x-ole-storage")),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
def test_formats(data, expected):
    assert classified(data) == expected


def test_a_zip_is_known_by_its_own_directory_wherever_that_lies():
    workbook = zipped({"pad": bytes(5000), "xl/workbook.bin": "", "[Content_Types].xml": ""})
    assert classified(workbook, head_bytes=1024)[1].startswith("application/vnd.ms-excel.sheet.binary")
    assert kind(zipped({"inner.xlsb": workbook})) == "archive"
    assert kind(zipped({"word/list.txt": "a"})) == "archive"
    assert kind(zipped({})) == "archive"
    sheet = {"content.xml": "", "mimetype": "application/vnd.oasis.opendocument.spreadsheet-template"}
    assert kind(zipped(sheet)) == "table"


def test_a_tar_is_not_taken_for_its_first_name():
    assert kind(tarfile.TarInfo("GIF89a.txt").tobuf() + bytes(1024)) == "archive"


def test_noise_is_binary():
    assert {kind(random.Random(seed).randbytes(256)) for seed in range(1000)} == {"binary"}


@seeded
@given(
    st.sampled_from(["BM", "MZ", "PK", "P1", "From ", "II", "MM", "RIFF", "OggS"]),
    st.text(st.characters(categories=["L", "P", "Zs"]), max_size=300),
)
def test_prose_is_text_however_it_begins(opening, prose):
    assert kind((opening + prose).encode()) == "text"


@seeded
@given(
    st.sampled_from([ole("Workbook"), zipped({"mimetype": "a", "content.xml": "b"}), ENVELOPE + MAIL]),
    st.lists(st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=4)), max_size=30),
    st.floats(0, 1),
)
def test_damage_never_raises_or_reads_outside_the_item(data, changes, kept):
    damaged = bytearray(data)
    for where, patch in changes:
        at = 8 + int(where * (len(data) - 12))
        damaged[at : at + len(patch)] = patch
    for candidate in (damaged, damaged[: int(kept * len(data))]):
        assert classified(bytes(candidate), head_bytes=512)[0] in kinds()


@pytest.mark.timeout(20)
@pytest.mark.parametrize("opening", [b"", b"<!doctype", b"<p>", b"P1 ", b"a:", b"x%PDF-1.4", b"#define "])
def test_no_pattern_backtracks_without_end(opening):
    for filler in (b" ", b"1", b"<!--", b"#", b"<a"):
        assert kind(opening + filler * (1 << 18)) in ("text", "document")
