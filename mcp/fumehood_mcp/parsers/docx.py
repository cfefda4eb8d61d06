"""Word files. Whether a run is seen depends on its styles and on what lies behind it."""

from functools import cache

from fumehood_core.parsed import Page
from fumehood_mcp.hidden import Hidden
from fumehood_mcp.parsers import sight
from fumehood_mcp.parsers.outline import Outline
from fumehood_mcp.parsers.package import Element, Package, attributes, child, tag
from fumehood_mcp.parsers.sight import Colour
from fumehood_mcp.parsers.text import raised, spanning, table_row, tidy

Format = dict[str, dict[str, str]]
"""The attributes of each property, such as `{"sz": {"val": "24"}}`."""

_SPELT = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SKIPPED = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "tblPr", "tcPr", "sectPr"})
_LEVELS = frozenset("012345678")  # 9 is body text
_OFF = ("0", "false", "off")


def read(package: Package, main: str, hidden: Hidden) -> list[Page]:
    before = package.related(main, "header").values()
    after = [
        name
        for part in ("footnotes", "endnotes", "comments", "footer")
        for name in package.related(main, part).values()
    ]
    parts = [package.xml(name) for name in (*before, main, *after)]
    styles = package.first_related(main, "styles")
    walker = _Walker(package.xml(styles) if styles else None, hidden)
    paper = _paper(parts)
    texts = dict.fromkeys(tidy(walker.text(part, {}, paper)) for part in parts)  # headers often repeat
    return [walker.outline.page("\n\n".join(filter(None, texts)))]


def _paper(parts: list[Element]) -> Colour | None:
    """Unknown where a drawing floats behind the text, as in many CV templates."""
    paper = sight.WHITE
    for part in parts:
        for drawing in part.iter("{*}anchor", "{*}shape", "{*}rect"):
            if drawing.get("behindDoc") in ("1", "true") or "z-index:-" in drawing.get("style", ""):
                return None
        paper = sight.from_hex(attributes(child(part, "background")).get("color")) or paper
    return paper


def _format(properties: Element) -> Format:
    return {} if properties is None else {tag(each): attributes(each) for each in properties}


def _shaded(format: Format, paper: Colour | None) -> Colour | None:
    if (highlight := format.get("highlight", {}).get("val", "none")) != "none":
        return {"white": sight.WHITE, "black": sight.BLACK}.get(highlight)
    shading = format.get("shd", {})
    if shading.get("val", "clear") not in ("clear", "nil"):
        return None
    return sight.from_hex(shading.get("fill")) or paper


class _Walker:
    def __init__(self, styles: Element, hidden: Hidden) -> None:
        self._hidden = hidden
        self.outline = Outline()
        listed = [] if styles is None else styles.findall("{*}style")
        self._styles = {attributes(style).get("styleId"): style for style in listed}
        self._defaults = _format(child(styles, "docDefaults", "rPrDefault", "rPr"))
        self._lineage = cache(self._find_lineage)

    def text(self, element: Element, inherited: Format, paper: Colour | None) -> str:
        name = tag(element)
        if name in _SKIPPED:
            return ""
        if name == "r":
            return self._run(element, inherited, paper)
        if name == "tr":
            cells = []
            for cell in (each for each in element if tag(each) in ("tc", "sdt")):
                columns = attributes(child(cell, "tcPr", "gridSpan")).get("val")
                cells += spanning(self.text(cell, inherited, paper), columns)
            return table_row(cells)
        level = ""
        if name == "p":
            own = _format(child(element, "pPr"))
            inherited = self._defaults | self._styled(own, "pStyle", "rPr")
            format = self._styled(own, "pStyle", "pPr") | own
            paper, level = _shaded(format, paper), format.get("outlineLvl", {}).get("val", "")
        elif name in ("tbl", "tc"):
            own = _format(child(element, f"{name}Pr"))
            styles = self._lineage(own.get("tblStyle", {}).get("val"))
            paper = _shaded(
                own, None if any(style.find(".//{*}shd") is not None for style in styles) else paper
            )
        inner = "".join([self.text(each, inherited, paper) for each in element])
        if level in _LEVELS:
            self.outline.add(int(level) + 1, inner)
        return inner + "\n" if name in ("p", "tbl") else inner

    def _run(self, run: Element, inherited: Format, paper: Colour | None) -> str:
        own = _format(child(run, "rPr"))
        format = inherited | self._styled(own, "rStyle", "rPr") | own
        text = boxes = ""
        for each in run:
            if (name := tag(each)) == "t":
                text += each.text or ""
            elif name in _SPELT:
                text += _SPELT[name]
            elif inner := self.text(each, {}, None):  # a text box has a background of its own
                boxes += f"\n{inner}"
        if "vanish" in format and format["vanish"].get("val") not in _OFF:
            self._hidden.add(sight.MARKED, text + boxes)
            return ""
        if text.strip() and (reason := _why_unseen(format, paper)):
            self._hidden.add(reason, text)
            text = " "
        return (raised(text) if format.get("vertAlign", {}).get("val") == "superscript" else text) + boxes

    def _styled(self, own: Format, reference: str, group: str) -> Format:
        styles = self._lineage(own.get(reference, {}).get("val"))
        return {
            name: value for style in reversed(styles) for name, value in _format(child(style, group)).items()
        }

    def _find_lineage(self, style_id: str | None) -> list[Element]:
        lineage: list[Element] = []
        while style_id and (style := self._styles.get(style_id)) is not None and style not in lineage:
            lineage.append(style)
            style_id = attributes(child(style, "basedOn")).get("val")
        return lineage


def _why_unseen(format: Format, paper: Colour | None) -> str | None:
    half_points = format.get("sz", {}).get("val", "")
    if half_points.isdecimal() and 0 < int(half_points) < 2 * sight.SMALLEST_POINTS:
        return sight.TINY
    ink = sight.from_hex(format.get("color", {}).get("val"))
    return sight.BLENDS_IN if sight.blends_in(ink, _shaded(format, paper)) else None
