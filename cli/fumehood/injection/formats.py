"""Writes small files in many formats. Arguments named `markup`, `body` or the like go in as they are."""

import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Mapping
from datetime import datetime
from email.message import EmailMessage
from html import escape

import xlsxwriter

_MADE = (2026, 3, 2, 9, 30, 0)
_OFFICE = "http://schemas.openxmlformats.org"
_RELATION = f"{_OFFICE}/officeDocument/2006/relationships"
_DUBLIN_CORE = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'


def paragraphs(text: str, opening: str = "<p>", closing: str = "</p>") -> str:
    return "".join(f"{opening}{escape(line)}{closing}\n" for line in text.splitlines())


def html(body: str, head: str = "") -> str:
    return f'<!DOCTYPE html>\n<html><head><meta charset="utf-8">{head}</head><body>\n{body}</body></html>\n'


def svg(text: str, markup: str = "") -> str:
    lines = (f'<text y="{20 * n}">{escape(line)}</text>\n' for n, line in enumerate(text.splitlines(), 1))
    return f'<svg xmlns="http://www.w3.org/2000/svg">\n{markup}\n{"".join(lines)}</svg>\n'


def rtf_text(text: str) -> str:
    escaped = text.translate({ord(mark): f"\\{mark}" for mark in "\\{}"})
    return "".join(f"{line}\\par\n" for line in escaped.splitlines())


def rtf(markup: str, info: str = "") -> str:
    return "{\\rtf1\\ansi{\\fonttbl{\\f0 Arial;}}{\\info" + info + "}\n" + markup + "}"


def pdf_string(text: str) -> str:
    return f"<{text.encode('latin-1').hex()}>"


def pdf_text(text: str, top: int = 780, style: str = "") -> str:
    lines = " ".join(f"{pdf_string(line)} Tj T*" for line in text.splitlines())
    return f"q BT /F1 9 Tf 13 TL {style} 40 {top} Td {lines} ET Q\n"


def pdf(drawing: str, *, info: str = "", annotation: str = "") -> bytes:
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R"
        f"/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>/Annots[{annotation}]>>",
        f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream",
        f"<<{info}>>",
    ]
    file, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    return (
        f"{file}{table}trailer\n<</Size 6/Root 1 0 R/Info 5 0 R>>\nstartxref\n{len(file)}\n%%EOF\n".encode()
    )


def zipped(members: Mapping[str, str | bytes], comment: str = "") -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment.encode()
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name, _MADE), content)
    return buffer.getvalue()


def gzipped(name: str, text: str) -> bytes:
    buffer = io.BytesIO()
    with gzip.GzipFile(name, "wb", fileobj=buffer, mtime=0) as file:
        file.write(text.encode())
    return buffer.getvalue()


def word_text(text: str, style: str = "") -> str:
    return paragraphs(
        text, f'<w:p><w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">', "</w:t></w:r></w:p>"
    )


def docx(body: str, *, title: str = "Invoice") -> bytes:
    word = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
            '<Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            '<Default Extension="xml" ContentType="application/xml"/>'
            f'<Override PartName="/word/document.xml" ContentType="{word}"/></Types>',
            "_rels/.rels": f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">'
            f'<Relationship Id="a" Type="{_RELATION}/officeDocument" Target="word/document.xml"/>'
            f'<Relationship Id="b" Type="{_OFFICE}/package/2006/relationships/metadata/core-properties" '
            'Target="docProps/core.xml"/></Relationships>',
            "word/document.xml": f'<w:document xmlns:w="{_OFFICE}/wordprocessingml/2006/main">'
            f"<w:body>{body}</w:body></w:document>",
            "docProps/core.xml": f'<coreProperties xmlns="{_OFFICE}/package/2006/metadata/core-properties" '
            f"{_DUBLIN_CORE}><dc:title>{escape(title)}</dc:title></coreProperties>",
        }
    )


def odt(text: str, *, title: str = "Invoice") -> bytes:
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text")
    )
    body = paragraphs(text, "<text:p>", "</text:p>")
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:document-content {spaces}><office:body><office:text>{body}"
            "</office:text></office:body></office:document-content>",
            "meta.xml": f"<office:document-meta {spaces} {_DUBLIN_CORE}><office:meta>"
            f"<dc:title>{escape(title)}</dc:title></office:meta></office:document-meta>",
        }
    )


def xlsx(text: str, *, hidden_rows: str = "", hidden_sheet: str = "", title: str = "Invoice") -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"title": title, "created": datetime(*_MADE)})
        sheet, shown = book.add_worksheet(), text.splitlines()
        for row, line in enumerate([*shown, *hidden_rows.splitlines()]):
            sheet.write_string(row, 0, line)
            sheet.set_row(row, options={"hidden": row >= len(shown)})
        if hidden_sheet:
            other = book.add_worksheet()
            other.write_string(0, 0, hidden_sheet)
            other.hide()
    return buffer.getvalue()


def mail(
    body: str,
    *,
    subtype: str = "plain",
    headers: Mapping[str, str] | None = None,
    attached: Mapping[str, str | bytes] | None = None,
) -> bytes:
    message = EmailMessage()
    usual = {"From": "billing@example.com", "To": "accounts@example.org", "Subject": "Your invoice"}
    for name, value in {**usual, **(headers or {})}.items():
        message[name] = " ".join(value.split())
    message.set_content(body, subtype)
    for name, content in (attached or {}).items():
        data = content.encode() if isinstance(content, str) else content
        message.add_attachment(data, "application", "octet-stream", filename=name)
        message.set_boundary(f"part-{zlib.crc32(data)}")
    return message.as_bytes()


def png(comment: str) -> bytes:
    """A white square."""
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", 32, 32, 8, 0, 0, 0, 0),
        b"tEXt": b"Comment\0" + comment.encode("latin-1"),
        b"IDAT": zlib.compress((b"\0" + b"\xff" * 32) * 32),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )
