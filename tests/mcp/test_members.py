"""Archives and mail."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib
from email.message import EmailMessage

import compressed_rtf
import pytest

from fumehood_mcp.parsers.archives import zstd
from support.made_files import msg, ole, outlook_texts, zipped
from support.sandbox import failure

MEMBERS = {"../../x": b"one", "folder/ü.txt": b"two" * 1000, "empty": b""}


def tarred():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, data in MEMBERS.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, "../../x"
        archive.addfile(link)
    return packed.getvalue()


def mail():
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = (
        "Zoë <zoe@example.com>",
        "bo@example.com",
        "Grüße " * 20,
    )
    message.set_content("Only in the plain part")
    message.add_alternative(
        '<title>Unseen</title><p>Seen</p><p style="display:none">SECRET</p>', subtype="html"
    )
    return message


@pytest.mark.parametrize("codec", [gzip, bz2, lzma, zstd], ids=lambda codec: codec.__name__)
async def test_compressed_streams(files, codec):
    assert await files.unpack(codec.compress(tarred())) == list(MEMBERS.items())
    assert await files.unpack(codec.compress(b"alone")) == [("contents", b"alone")]
    assert (await files.measure(codec.compress(b"alone"))).result["unpacked_bytes"] == 5


async def test_zip_and_tar_give_their_files_and_no_folder_or_link(files):
    for data in (zipped({"folder/": b"", **MEMBERS}), tarred()):
        assert await files.unpack(data) == list(MEMBERS.items())
        result = (await files.measure(data)).result
        assert (result["members"], result["unpacked_bytes"]) == (3, 3003)
    assert await files.unpack(zipped({})) == []


async def test_rar(files):
    def block(header):
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    stored = struct.pack(
        "<BHHIIBIIBBHI", 0x74, 0x8000, 33, 3, 3, 3, zlib.crc32(b"one"), 0, 20, 0x30, 1, 0o100644
    )
    data = b"Rar!\x1a\x07\0" + block(struct.pack("<BHH6x", 0x73, 0, 13)) + block(stored + b"a") + b"one"
    assert await files.unpack(data) == [("a", b"one")]


async def test_a_bad_member_leaves_the_others(files):
    data = bytearray(zipped({"locked": b"x", "bad": b"spoilt", "good": b"fine"}, zipfile.ZIP_STORED))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    members = await files.unpack(bytes(data).replace(b"spoilt", b"SPOILT"))
    assert members == [("locked", "needs_password"), ("bad", "damaged"), ("good", b"fine")]


@pytest.mark.parametrize("length", [1100, 2000])
async def test_a_cut_off_tar_loses_no_member_in_silence(files, length):
    assert (await failure(files.unpack(tarred()[:length]))).code == "damaged"


async def test_mail_gives_headers_the_body_that_is_shown_and_attachments(files):
    message = mail()
    message.add_attachment(b"\0data", maintype="application", subtype="pdf", filename="../../ü.pdf")
    message.add_attachment("notes", filename="notes.txt")
    message.add_attachment(mail())
    extracted = await files.extract(bytes(message))
    subject = " ".join(["Grüße"] * 20)
    assert extracted.text == f"From: Zoë <zoe@example.com>\nTo: bo@example.com\nSubject: {subject}\n\nSeen"
    assert [each.sample for each in extracted.hidden] == ["SECRET"]
    *plain, (_, forwarded) = await files.unpack(bytes(message))
    assert plain == [("../../ü.pdf", b"\0data"), ("notes.txt", b"notes\n")]
    assert (await files.extract(forwarded)).text == extracted.text


@pytest.mark.parametrize("codec", ["utf-8", "cp1252"])
async def test_mail_with_raw_bytes_and_a_wrong_charset(files, codec):
    headers = "From: a@example.com\nSubject: Grüße für Müller\n"
    data = f"{headers}Content-Type: text/plain; charset=us-ascii\n\nGrüße für Müller".encode(codec)
    assert (await files.extract(data, "email")).text == f"{headers}\nGrüße für Müller"


async def test_an_mbox_has_a_page_for_each_message(files):
    data = (b"From zoe@example.com Mon Jan  1 00:00:00 2024\n" + bytes(mail()) + b"\n") * 2
    assert [(page.number, page.text[-4:]) for page in (await files.extract(data)).pages] == [
        (1, "Seen"),
        (2, "Seen"),
    ]
    assert (await files.measure(data)).result["messages"] == 2


@pytest.mark.parametrize(
    "body",
    [
        rb"{\rtf1\ansi M\'fcller{\v SECRET}}",
        rb"{\rtf1\ansi\fromhtml1 M\'fcller{\*\htmltag84 <b hidden>}\htmlrtf\b\htmlrtf0 SECRET}",
    ],
)
async def test_outlook_mail_with_only_an_rtf_body(files, body):
    streams = {"__properties_version1.0": bytes(32), "__substg1.0_10090102": compressed_rtf.compress(body)}
    extracted = await files.extract(ole(streams | outlook_texts({0x0037: "Bill"})))
    assert (extracted.text, extracted.hidden[0].sample) == ("Subject: Bill\n\nMüller", "SECRET")


async def test_outlook_mail(files):
    extracted = await files.extract(msg())
    assert extracted.text == (
        "From: Ann <ann@example.com>\nTo: Bo <bo@example.com>\nDate: Mon, 01 Jan 2024 00:00:00 +0000\n"
        "Subject: Grüße\n\nSeen"
    )
    attached, (_, forwarded) = await files.unpack(msg())
    assert attached == ("ü.txt", b"data")
    assert (await files.extract(forwarded)).text == "Subject: Inner\n\nInner body"
