"""OpenDocument text, presentations and drawings."""

import re

from fumehood_core.parsed import Page
from fumehood_mcp.hidden import Hidden
from fumehood_mcp.parsers import sight
from fumehood_mcp.parsers.outline import Outline
from fumehood_mcp.parsers.package import Element, Package, attributes, child, tag
from fumehood_mcp.parsers.sight import Colour
from fumehood_mcp.parsers.text import raised, table_row, tidy

_SPELT = {"s": " ", "tab": "\t", "line-break": "\n"}
_SKIPPED = frozenset({"tracked-changes", "binary-data", "title", "desc", "script", "forms", "note-citation"})
_SHAPES = frozenset({"frame", "custom-shape", "rect", "ellipse"})
_RAISED = re.compile(r"super|[1-9]")
_POINTS = re.compile(r"(\d+\.?\d*)pt")


def read(package: Package, hidden: Hidden) -> list[Page]:
    content = package.xml("content.xml")
    shared = [package.xml("styles.xml")] if "styles.xml" in package else []
    walker = _Walker([*shared, content], hidden)
    body = child(content, "body")
    pages = []
    for number, slide in enumerate(body.iterfind("*/{*}page"), 1):
        hidden.page = number
        pages.append(Page(number=number, text=tidy(walker.text(slide, None, None))))
    if pages:
        return pages
    margins = [each for part in shared for each in part.iterfind("{*}master-styles/{*}master-page/*")]
    paper = _paper([*shared, content])
    return [walker.outline.page(tidy("".join(walker.text(part, None, paper) for part in (body, *margins))))]


def _paper(parts: list[Element]) -> Colour | None:
    """Unknown where a drawing lies behind the text, or the page has a fill."""
    for part in parts:
        for properties in map(attributes, part.iter("{*}graphic-properties", "{*}page-layout-properties")):
            if properties.get("run-through") == "background" or (
                "page-width" in properties and "fill" in properties and properties["fill"] != "none"
            ):
                return None
            if "page-width" in properties and (colour := sight.from_hex(properties.get("background-color"))):
                return colour
    return sight.WHITE


class _Walker:
    def __init__(self, parts: list[Element], hidden: Hidden) -> None:
        self._hidden = hidden
        self.outline = Outline()
        self._styles: dict[str, dict[str, str]] = {}
        for part in parts:
            for style in part.iter("{*}style"):
                own = attributes(style)
                properties = {name: value for group in style for name, value in attributes(group).items()}
                self._styles[own.get("name", "")] = (
                    self._styles.get(own.get("parent-style-name", ""), {}) | properties
                )

    def text(self, element: Element, ink: Colour | None, paper: Colour | None, tiny: bool = False) -> str:
        name = tag(element)
        if name in _SKIPPED or name in _SPELT:
            return _SPELT.get(name, "")
        own = attributes(element)
        style = self._styles.get(own.get("style-name", "?"), {}) | own
        ink = sight.from_hex(style.get("color")) or ink
        paper = sight.from_hex(style.get("background-color")) or (None if name in _SHAPES else paper)
        if size := _POINTS.fullmatch(style.get("font-size", "")):
            tiny = float(size[1]) < sight.SMALLEST_POINTS
        if name == "table-row":
            return table_row(self.text(cell, ink, paper, tiny) for cell in element)
        reason = sight.TINY if tiny else sight.BLENDS_IN if sight.blends_in(ink, paper) else None
        pieces = [self._seen(element.text, reason)]
        for each in element:
            pieces += self.text(each, ink, paper, tiny), self._seen(each.tail, reason)
        text = "".join(pieces)
        if (
            style.get("display") == "none"
            or style.get("visibility") == "hidden"
            or style.get("is-hidden") == "true"
        ):
            return self._seen(text, sight.MARKED)
        if _RAISED.match(style.get("text-position", "")):
            text = raised(text)
        if name == "h" and re.fullmatch("[1-9]", level := own.get("outline-level", "1")):
            self.outline.add(int(level), text)
        if name in ("note-body", "annotation", "text-box"):
            return f"\n{text}"
        return text + "\n" if name in ("p", "h", "table") else text

    def _seen(self, text: str | None, reason: str | None) -> str:
        if text and reason:
            self._hidden.add(reason, text)
            return " "
        return text or ""
