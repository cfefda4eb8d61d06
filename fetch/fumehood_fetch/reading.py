"""Turns a page into text. This process has a route out, so it loads no parser: it only drops the tags.

Each pattern that starts to match also ends, at the page's end if need be. So the time is linear.
"""

import codecs
import html
import re
from contextlib import suppress

from yarl import URL

from fumehood_fetch.download import Page
from fumehood_fetch.guard import LONGEST_URL, NotFetched

_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)
    | <(script|style|svg|template)(?=[\s>/])(?:[^>]*+(?<=/)>|.*?(?:</\1[^>]*+>?|\Z))
    | <(?P<tag>[/!?]?[a-z][^\s>/]*+)(?P<attributes>(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>]|(?!))*+)>?
    | (?P<text>.[^<]*+)""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_HREF = re.compile(r"""\shref=["']?([^\s"']+)""", re.IGNORECASE)
_META_CHARSET = re.compile(rb"""<meta[^>]*charset=["']?([\w-]+)""", re.IGNORECASE)
_BLOCK = re.compile(
    r"/?(p|div|br|hr|h\d|li|ul|ol|dt|dd|tr|pre|title|table|section|article|blockquote)"
).fullmatch
_NOT_CHARSETS = ("idna", "punycode", "raw-unicode-escape", "unicode-escape", "undefined")


def text_of(page: Page) -> str:
    is_html = "html" in page.media_type
    meta = _META_CHARSET.search(page.body[:1024]) if is_html else None
    charset = page.charset or (meta[1].decode() if meta else "utf-8")
    try:
        if codecs.lookup(charset).name in _NOT_CHARSETS:
            raise LookupError(charset)
        text = page.body.decode(charset, "replace").removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise NotFetched("The page is in an unknown character set.") from error
    return _without_tags(text, page.url) if is_html else text


def _without_tags(markup: str, base: URL) -> str:
    pieces, link, preformatted = [], "", False
    for found in _MARKUP.finditer(markup):
        tag = (found["tag"] or "").lower()
        if text := found["text"]:
            pieces.append(_unescaped(text if preformatted else re.sub(r"\s+", " ", text)))
        elif tag == "a":
            link = _link(found["attributes"], base)
        elif tag == "/a":
            pieces.append(link)
            link = ""
        elif tag in ("td", "th"):
            pieces.append("\t")
        elif _BLOCK(tag):
            pieces.append("\n")
            preformatted = tag == "pre" or (preformatted and tag != "/pre")
    return "\n".join(line.rstrip() for line in "".join(pieces).split("\n") if line.strip())


def _link(attributes: str, base: URL) -> str:
    """Short, because each link repeats the base."""
    if (href := _HREF.search(attributes)) and not href[1].startswith("#") and len(href[1]) < LONGEST_URL:
        with suppress(ValueError):
            url = base.join(URL(_unescaped(href[1])))
            if url.scheme in ("http", "https") and len(str(url)) < len(href[1]) + 200:
                return f" <{url}>"
    return ""


def _unescaped(text: str) -> str:
    """Python refuses to read a number of thousands of digits."""
    return html.unescape(re.sub(r"&#\d{10,};?", "\ufffd", text)) if "&" in text else text
