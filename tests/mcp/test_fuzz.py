"""Spoils made-up files at random. Our own readers must give a valid reply or a refusal, and never hang."""

import contextlib
import io
import random
import re
import tempfile
import zipfile

import pytest

from fumehood_core.limits import Limits
from fumehood_core.sandbox_messages import Order, accept
from fumehood_mcp.parsers import answer
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.task import Refusal, Task
from support.made_files import docx, odt, pptx, run, zipped

ROUNDS = 80
ODD = [
    b"",
    b"-1",
    b"0",
    b"9" * 400,
    b"1e999",
    "²".encode(),
    b"none",
    b"#",
    b"rgb(",
    b"nan",
    b"=?x?b?=?=",
    b"{",
    b"}",
]
WORD = re.compile(rb"[\w#.%-]+")

HTML = b"""<html><style>@media screen { a, .x > b:not(i) { color: hsl(0 0% 100%); font: 1px/2 a } }</style>
<body text="black"><table><tr><td bgcolor="#000" style="opacity: 0.5; left: -9em; font-size: 50%">Total</table>
<a class="x" style="background: rgba(1, 2, 3, 1)"><b>link</b><input value="1"></a>"""
RTF = rb"{\rtf1\ansi\ansicpg1252{\colortbl;\red255\green255\blue255;}\highlight1 A{\v B\v0\'fc}\fs2\cf1 C\plain D}"
MAIL = b"""From: =?utf-8?q?Zo=C3=AB?= <z@example.com>\nSubject: =?utf-8?b?w7w=?=\nContent-Type: multipart/mixed; boundary=b\n
--b\nContent-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n<p>=C3=BC
--b\nContent-Type: message/rfc822\nContent-Disposition: attachment; filename*=utf-8''%C3%BC\n\nSubject: \xfc\n\nHi\xfc\n--b--"""
LOOK = '<w:rStyle w:val="A"/><w:sz w:val="4"/><w:color w:val="FFFFFF"/><w:shd w:val="clear" w:fill="000000"/>'
SAMPLES = {
    "html": ("document", HTML),
    "rtf": ("document", RTF),
    "mail": ("email", MAIL),
    "docx": (
        "document",
        docx(f"<w:p>{run('a', LOOK)}</w:p>", '<w:style w:styleId="A"><w:basedOn w:val="A"/></w:style>'),
    ),
    "odt": (
        "document",
        odt('<p style-name="A">a</p>', '<style name="A"><x color="#ffffff" font-size="1pt"/></style>'),
    ),
    "pptx": (
        "document",
        pptx('<sld><cSld><spTree><sp><p><r><rPr sz="100"/><t>a</t></r></p></sp></spTree></cSld></sld>'),
    ),
}


def spoil(data, dice):
    """In a package only the attributes' values change, so that the XML still reaches our code."""
    if not data.startswith(b"PK"):
        return data[:6] + WORD.sub(
            lambda word: dice.choice(ODD) if dice.random() < 0.04 else word[0], data[6:]
        )
    package = zipfile.ZipFile(io.BytesIO(data))
    parts = {name: package.read(name) for name in package.namelist()}
    value = re.compile(rb'(?<!:w=")(?<!:r=")(?<==")[^"]*')
    return zipped(
        {
            name: value.sub(lambda at: dice.choice(ODD) if dice.random() < 0.1 else at[0], part)
            for name, part in parts.items()
        }
    )


@pytest.mark.parametrize("name", SAMPLES)
def test_a_spoilt_file_is_read_or_refused(name):
    kind, sample = SAMPLES[name]
    dice, read = random.Random(name), 0
    for _ in range(ROUNDS):
        data = spoil(sample, dice)
        for tool in ("extract_text", "unpack") if kind == "email" else ("extract_text",):
            task = Task(tool=tool, order=Order(handle="", kind=kind), limits=Limits())
            with tempfile.TemporaryFile() as file, contextlib.suppress(Refusal):
                file.write(data)
                file.flush()
                reply = answer(Source(file, len(data), task, io.BytesIO(), lambda: None))
                assert not accept(tool, reply.line()).failure
                read += 1
    assert read > ROUNDS / 4
