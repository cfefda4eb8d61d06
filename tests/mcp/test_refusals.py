"""Files that are broken, locked or past a limit. Each is refused under a small cap on memory and time."""

import gzip
import io
import random
import struct

import pytest
import xlsxwriter
from PIL import Image

from support.made_files import deflated_run, docx, ole, pdf, png_declaring, run, saved, show, zipped
from support.sandbox import failure

WHOLE_PDF = pdf(show("One"), show("Two"))
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<00> <00>]"
ENTITIES = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
DOCTYPE = f'<!DOCTYPE d [<!ENTITY e0 "ha">{ENTITIES}]>'
NOISE = Image.frombytes("L", (99, 99), random.Random(0).randbytes(99 * 99))


def zip_declaring(size, name="big"):
    data = bytearray(zipped({"[Content_Types].xml": b"", name: bytes(1 << 20)}))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, size)
    return bytes(data)


REFUSED = {
    "cut-off PDF": (WHOLE_PDF[:-300], "damaged", "cut off"),
    "PDF cut off in an update": (WHOLE_PDF + b"12 0 obj\n<< /Ty", "damaged", "cut off"),
    "PDF of junk": (b"%PDF-1.4\nnothing\n%%EOF", "damaged", "damaged"),
    "locked PDF": (pdf(show("One"), trailer=LOCK), "needs_password", "password"),
    "locked docx": (ole({"EncryptedPackage": b"x"}), "needs_password", "password"),
    "locked xls": (
        ole({"Workbook": b"\x09\x08\x10\0\0\x06\x05\0" + bytes(12) + b"\x2f\0\x06\0\x01\0\x01\0\x01\0"}),
        "needs_password",
        "password",
    ),
    "text like a GIF": (b"GIF89a is the name of a format.\n" * 9, "damaged", "holds text"),
    "cp1252 like a GIF": ("GIF89a heißt ein Format.\n".encode("cp1252"), "damaged", "holds text"),
    "cut-off JPEG": (saved(NOISE, "JPEG")[:2000], "damaged", "cut off"),
    "cut-off PNG": (saved(NOISE, "PNG")[:2000], "damaged", "cut off"),
    "huge image": (png_declaring(60_000, 60_000), "image_too_large", "limits.image_megapixels (200)"),
    "nested entities": (docx(f"<w:p>{run('&e9;')}</w:p>", doctype=DOCTYPE), "entities_refused", "entities"),
    "docx bomb": (
        zip_declaring(4_000_000_000, "word/document.xml"),
        "unpacked_too_large",
        "limits.unpacked_mib",
    ),
    "xlsx bomb": (
        zip_declaring(4_000_000_000, "xl/workbook.xml"),
        "unpacked_too_large",
        "limits.unpacked_mib",
    ),
}


@pytest.fixture
async def capped(server):
    async with server.client(
        parse_mib=100, parse_seconds=20, unpacked_mib=4, text_mib=1, members=50
    ) as client:
        yield client


@pytest.mark.parametrize("name", REFUSED)
async def test_a_refusal_names_the_cause(capped, name):
    data, code, cause = REFUSED[name]
    for call in (capped.measure, capped.extract):
        error = await failure(call(data))
        assert (error.code, error.lasting) == (code, True)
        assert cause in error.message


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zip_declaring(4_000_000_000), "limits.unpacked_mib (4)"),
        (gzip.compress(bytes(1 << 20)) * 4000, "limits.unpacked_mib (4)"),
        (zipped({str(number): b"" for number in range(51)}), "limits.members (50)"),
    ],
    ids=["zip", "gzip", "members"],
)
async def test_an_archive_past_a_limit(capped, data, cause):
    for call in (capped.measure, capped.unpack):
        assert cause in (await failure(call(data))).message


async def test_a_zip_that_understates_a_size_gives_no_more(capped):
    assert (await capped.unpack(zip_declaring(10)))[1] == ("big", "damaged")


async def test_what_outer_levels_used_counts(capped):
    data = zipped({"a": b"12", "b": b"34"})
    assert len(await capped.unpack(data, members_left=2, bytes_left=4)) == 2
    error = await failure(capped.unpack(data, members_left=1))
    assert (error.code, error.lasting) == ("too_many_members", False)
    assert (await failure(capped.unpack(data, bytes_left=3))).code == "unpacked_too_large"


async def test_a_pdf_that_needs_gigabytes(capped):
    data = pdf(deflated_run(b" ", 4000), contents="/Filter /FlateDecode")
    for call in (capped.measure, capped.extract):
        error = await failure(call(data))
        assert error.code == "parse_memory"
        assert "limits.parse_mib (100)" in error.message


async def test_a_sheet_with_a_cell_in_its_far_corner(capped):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD20000", 1)
    assert "100 million cells" in (await failure(capped.measure(data.getvalue()))).message


async def test_too_much_text(capped):
    assert "limits.text_mib (1)" in (await failure(capped.extract(b"word " * 300_000))).message


async def test_entities_in_plain_xml_are_only_text(capped):
    text = f'<?xml version="1.0"?>{DOCTYPE}<d>&e9;</d>'
    assert (await capped.extract(text.encode())).text == text
