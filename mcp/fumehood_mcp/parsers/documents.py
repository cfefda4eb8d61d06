"""Word-processor files, slides, books and web pages: finds the format, and hands over."""

import re

from fumehood_core.measurements import DocumentFormat, DocumentMeasurement
from fumehood_core.parsed import Measured, Page
from fumehood_mcp.hidden import Hidden
from fumehood_mcp.parsers import docx, html, legacy_office, odf, pptx, rtf
from fumehood_mcp.parsers.outline import Outline
from fumehood_mcp.parsers.package import Package, beside, tag
from fumehood_mcp.parsers.source import OLE_SIGNATURE, Source
from fumehood_mcp.parsers.text import decode, tidy
from fumehood_mcp.task import Refusal

# XHTML may close any element in its opening tag. To an HTML parser, these would swallow the rest.
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe|a|span|div)(\s[^<>]*)?/>")
_STYLESHEET = re.compile(r"""href=["']([^"'<>]+\.css)["']""")


def measure(source: Source) -> Measured:
    format, pages = _parse(source)
    text = source.hidden.finish(pages).text
    return source.measured(
        DocumentMeasurement(format=format, characters=len(text), words=len(text.split()), bytes=source.size)
    )


def read(source: Source) -> list[Page]:
    return _parse(source)[1]


def _parse(source: Source) -> tuple[DocumentFormat, list[Page]]:
    head = source.head(16)
    if head.startswith(b"PK"):
        return _packaged(Package(source), source.hidden)
    if head.startswith(OLE_SIGNATURE):
        return legacy_office.read(source)
    if b"{\\rtf" in head:
        return "rtf", [Page(number=None, text=tidy(rtf.read(source.whole(), source.hidden)))]
    markup, outline = decode(source.whole()).text, Outline()
    markup = _as_html(markup) if markup.startswith("<?xml") else markup
    return "html", [outline.page(tidy(html.read(markup, source.hidden, outline=outline)))]


def _as_html(xhtml: str) -> str:
    return _SELF_CLOSED.sub(r"<\1\2></\1>", xhtml)


def _packaged(package: Package, hidden: Hidden) -> tuple[DocumentFormat, list[Page]]:
    if "meta-inf/container.xml" in package:
        return "epub", [_book(package, hidden)]
    if "content.xml" in package:
        declared = package.read("mimetype")
        format: DocumentFormat = (
            "odp" if b"presentation" in declared else "odg" if b"graphics" in declared else "odt"
        )
        return format, odf.read(package, hidden)
    main = package.first_related("", "officeDocument") or "word/document.xml"
    if main.lower().startswith("ppt/"):
        return "pptx", pptx.read(package, main, hidden)
    return "docx", docx.read(package, main, hidden)


def _book(package: Package, hidden: Hidden) -> Page:
    if "meta-inf/rights.xml" in package and "meta-inf/encryption.xml" in package:
        raise Refusal("needs_password", "The book is locked with DRM. Get a copy without it.")
    index = package.xml("meta-inf/container.xml").find(".//{*}rootfile").get("full-path")
    listed = list(package.xml(index).iter("{*}item", "{*}itemref"))
    names = {each.get("id"): beside(index, each.get("href", "")) for each in listed if tag(each) == "item"}
    chapters, outline = [], Outline()
    for name in (names[each.get("idref")] for each in listed if each.get("idref", "") in names):
        markup = decode(package.read(name)).text
        sheets = [
            package.read(beside(name, sheet)).decode(errors="replace")
            for sheet in _STYLESHEET.findall(markup)
        ]
        chapters.append(html.read(_as_html(markup), hidden, sheets, outline=outline))
    return outline.page(tidy("\n\n".join(chapters)))
