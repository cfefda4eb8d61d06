"""Tells HTML, which is a document, from XML, SVG and Markdown, which are text."""

import re

from fumehood_core.kinds import Kind

_SAMPLE_BYTES = 65_536
_FRAGMENT_BYTES = 4096

_PROLOG_PART = re.compile(
    rb"\s*(?:<!--.*?-->|<\?.*?\?>|<!doctype\s(?!\s*html)[^>]*>)", re.DOTALL | re.IGNORECASE
)
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=<)")
_ROOT = re.compile(rb"\s*<(?:!doctype\s+)?([a-z][\w:.-]*)[\s/>]", re.IGNORECASE)
_TAG = re.compile(rb"<([a-z][\w:.-]*)[\s/>]")
_MARKDOWN = re.compile(rb"\n(?:#{1,6} \S|```)|\]\(http")
_HTML_TAG = re.compile(
    rb"a|abbr|address|article|aside|b|base|blockquote|body|br|button|caption|center|code|col|colgroup|d[dlt]"
    rb"|div|em|figcaption|figure|font|footer|form|h[1-6r]|head|header|html|i|iframe|img|input|label|li|link"
    rb"|main|meta|nav|o:p|ol|option|p|pre|script|section|select|small|span|strong|style|su[bp]|table|tbody"
    rb"|t[dhr]|tfoot|thead|title|u|ul"
)


def markup_format(text: bytes) -> tuple[Kind, str]:
    opening = _OPENING.match(text, 0, _SAMPLE_BYTES)
    if not opening:
        return "text", "text/plain"
    position = opening.end()
    declared_xml = text.startswith(b"<?xml", position)
    for _ in range(50):
        if not (part := _PROLOG_PART.match(text, position, _SAMPLE_BYTES)):
            break
        position = part.end()
    found = _ROOT.match(text, position, _SAMPLE_BYTES)
    root = found[1].lower() if found else b""
    if root == b"svg":
        return "text", "image/svg+xml"
    if root == b"html":
        return "document", "text/html"
    if declared_xml:
        return "text", "application/xml"
    if _HTML_TAG.fullmatch(root) and _is_html_fragment(text, position):
        return "document", "text/html"
    return "text", "text/plain"


def _is_html_fragment(text: bytes, start: int) -> bool:
    """Many a README opens with a centred logo, and XML may have a root called `table`."""
    if _MARKDOWN.search(text, start, _SAMPLE_BYTES):
        return False
    tags = set(_TAG.findall(text[start : start + _FRAGMENT_BYTES].lower()))
    return sum(bool(_HTML_TAG.fullmatch(tag)) for tag in tags) * 2 > len(tags)
