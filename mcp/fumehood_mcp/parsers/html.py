"""The text of a web page or an HTML mail, as a browser would show it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from fumehood_mcp.hidden import Hidden
from fumehood_mcp.parsers import css, sight
from fumehood_mcp.parsers.outline import Outline
from fumehood_mcp.parsers.sight import Colour
from fumehood_mcp.parsers.text import raised, spanning, table_row, tidy

_NOT_TEXT = frozenset(
    {"script", "style", "template", "desc", "metadata", "iframe", "noembed", "noframes", "datalist"}
)
_BLOCKS = re.compile(
    r"address|article|aside|blockquote|caption|center|d[dlt]|details|div|fieldset|figcaption|figure|footer|form"
    r"|h[1-6r]|header|legend|li|main|nav|[ou]l|option|p|pre|section|summary|table|text|textarea|title"
)
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_SPACE = re.compile(r"[ \t\r\n\f]+")
_BREAK = "\ufdd0"
"""The edge of a block. However many meet, they make one line break."""
_GAPS = ("margin-left", "margin-right", "padding-left", "padding-right")
FAR_PIXELS = 500


class _Look(NamedTuple):
    """What an element passes on to its children."""

    ink: Colour | None
    paper: Colour | None
    font_pixels: float = 16
    invisible: bool = False
    transparent: bool = False
    preformatted: bool = False

    @property
    def reason(self) -> str | None:
        if self.invisible or self.transparent:
            return sight.TRANSPARENT
        if self.font_pixels * 0.75 < sight.SMALLEST_POINTS:
            return sight.TINY
        return sight.BLENDS_IN if sight.blends_in(self.ink, self.paper) else None


def read(
    markup: str,
    hidden: Hidden,
    linked_sheets: Sequence[str] | None = None,
    *,
    is_mail: bool = False,
    outline: Outline | None = None,
) -> str:
    """`linked_sheets` are all that apply; None where the page may link to some that are not at hand."""
    page = LexborHTMLParser(markup)
    if page.root is None:
        return ""
    if is_mail:  # which has no tab to show it in
        page.strip_tags(["title"])
    sheets = [*(linked_sheets or ()), *(node.text() for node in page.css("style:not([media=print])"))]
    colours_known = linked_sheets is not None or not page.css_first("link[rel~=stylesheet]")
    has_pictures = bool(page.css_first("img, video, svg"))
    walker = _Walker(css.Cascade(page, sheets), hidden, outline or Outline(), has_pictures=has_pictures)
    text = walker.text(page.root, _Look(sight.BLACK, sight.WHITE) if colours_known else _Look(None, None))
    return tidy(re.sub(f" ?{_BREAK}[{_BREAK} ]*", "\n", text)).lstrip()


class _Walker:
    def __init__(self, cascade: css.Cascade, hidden: Hidden, outline: Outline, *, has_pictures: bool) -> None:
        self._cascade = cascade
        self._hidden = hidden
        self._outline = outline
        self._has_pictures = has_pictures
        self._rows_left: dict[int, int] = {}
        """By column of the table being read: how many more rows a cell from above takes up."""

    def text(self, node: LexborNode, look: _Look) -> str:
        if node.is_text_node:
            text = node.text_content or ""
            return self._seen(text if look.preformatted else _SPACE.sub(" ", text), look.reason)
        name = node.tag or ""
        if not node.is_element_node or name in _NOT_TEXT:
            return ""
        given = node.attributes
        style = _presentation(name, given) | self._cascade.style(node.mem_id, given.get("style"))
        look = self._look(name, style, look)
        if reason := _why_gone(style):
            node.strip_tags(list(_NOT_TEXT))
            return self._seen(node.text(separator=" "), reason)
        if name == "input" and given.get("type") in ("checkbox", "radio"):
            return " [x] " if "checked" in given else " [ ] "
        if name == "select" and (chosen := node.css("option[selected]") or node.css("option")[:1]):
            return "".join([self.text(each, look) for each in chosen])
        if name == "input" and given.get("type") not in ("hidden", "password"):
            return self._seen(f" {given.get('value') or ''} ", look.reason)
        if name == "tr":
            return self._row(node, look)
        if name == "table":
            self._rows_left = {}
        between = " " if style.get("display", "").endswith(("flex", "grid")) else ""
        text = between.join([self.text(each, look) for each in node.iter(include_text=True)])
        if name in _HEADINGS:
            self._outline.add(int(name[1]), text.replace(_BREAK, "\n"))
        if name == "br":
            return _BREAK
        if _BLOCKS.fullmatch(name) or style.get("display") in ("block", "flex", "grid", "table-row"):
            return f"{_BREAK}{text}{_BREAK}"
        if name == "sup" or style.get("vertical-align") == "super":
            return raised(text)
        return f" {text} " if _stands_apart(style) else text

    def _row(self, row: LexborNode, look: _Look) -> str:
        above = self._rows_left
        below = {column: rows - 1 for column, rows in above.items() if rows > 1}
        cells: list[str] = []
        for cell in (each for each in row.iter() if each.is_element_node):
            while len(cells) in above:
                cells.append("")
            first, given = len(cells), cell.attributes
            cells += spanning(self.text(cell, look).strip(_BREAK + " \n"), given.get("colspan"))
            if rows := len(spanning("", given.get("rowspan"))) - 1:
                below |= dict.fromkeys(range(first, len(cells)), rows)
        self._rows_left = below
        if any(_BREAK in cell for cell in cells):  # a table that lays out the page
            return _BREAK.join(["", *cells, ""])
        return _BREAK + table_row(cells).rstrip("\n") + _BREAK

    def _seen(self, text: str, reason: str | None) -> str:
        if reason and text.strip():
            self._hidden.add(reason, text)
            return " "
        return text

    def _look(self, name: str, style: css.Style, look: _Look) -> _Look:
        if name in ("pre", "textarea"):
            look = look._replace(preformatted=True)
        if name == "a":  # a link has a colour of its own
            look = look._replace(ink=look.ink if style.get("color") == "inherit" else None)
        if self._has_pictures and style.get("position") in ("absolute", "fixed"):
            look = look._replace(paper=None)
        for property, value in style.items():
            if value in ("inherit", "none", "unset", ""):
                continue
            if property == "color":
                ink, opacity = css.colour(value)
                # Transparent letters over a background are how a gradient is put on a heading.
                look = look._replace(ink=ink, transparent=opacity < 0.05 and "gradient" not in str(style))
            elif property.startswith("background"):
                paper, opacity = css.colour(value)
                if opacity and not (property == "background-color" and "background-image" in style):
                    look = look._replace(paper=paper if opacity == 1 else None)
            elif property in ("font", "font-size"):
                sizes = (css.pixels(word, look.font_pixels) for word in re.split(r"[\s/]+", value))
                look = look._replace(font_pixels=next((size for size in sizes if size is not None), 16))
            elif property == "visibility":
                look = look._replace(invisible=value in ("hidden", "collapse"))
        return look


def _presentation(name: str, given: dict[str, str | None]) -> css.Style:
    """The elements and attributes that stand for styles."""
    is_folded = name == "noscript" or (name == "dialog" and "open" not in given)
    style = {
        "color": given.get("color" if name == "font" else "text" if name == "body" else ""),
        "background-color": given.get("bgcolor"),
        "background-image": given.get("background"),
        "display": "none" if "hidden" in given or is_folded else None,
    }
    return {property: value.lower() for property, value in style.items() if value}


def _stands_apart(style: css.Style) -> bool:
    """Without a space, a quantity of 3 beside a price of 45.00 would read as 345.00."""
    return bool(style) and (
        style.get("display") == "table-cell"
        or (style.get("display") == "inline-block" and "width" in style)
        or style.get("float") in ("left", "right")
        or style.get("position") == "absolute"
        or any((css.pixels(style.get(gap)) or 0) > 3 for gap in _GAPS)
    )


def _why_gone(style: css.Style) -> str | None:
    """Why an element is unseen with all that it holds."""
    if not style:
        return None
    if style.get("display") == "none":
        return sight.MARKED
    if (opacity := css.pixels(style.get("opacity"), 1)) is not None and opacity < 0.05:
        return sight.TRANSPARENT
    shifts = ["text-indent", "margin-left", "margin-top"]
    if style.get("position") in ("absolute", "fixed", "relative"):
        shifts += "left", "top", "right"
    if any((css.pixels(style.get(shift)) or 0) <= -FAR_PIXELS for shift in shifts):
        return sight.OFF_PAGE
    sides = [style.get(side, "") for side in ("height", "max-height", "width", "max-width")]
    is_flat = any(re.fullmatch(r"0[a-z%]*|1px", side) for side in sides)
    is_clipped = re.match(r"rect\([01](px)?[ ,]+[01](px)?[ ,]", style.get("clip", "")) or re.match(
        r"inset\((50|100)%", style.get("clip-path", "")
    )
    if (
        (is_flat and "hidden" in (style.get("overflow"), style.get("overflow-y")))
        or is_clipped
        or "scale(0)" in style.get("transform", "")
    ):
        return sight.TINY
    return None
