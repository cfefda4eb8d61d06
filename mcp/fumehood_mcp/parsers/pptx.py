"""PowerPoint files: a page for each slide, with its notes."""

from functools import cache, partial

from fumehood_core.parsed import Page
from fumehood_mcp.hidden import Hidden
from fumehood_mcp.parsers import sight
from fumehood_mcp.parsers.package import Element, Package, attributes, child, relation_id, tag
from fumehood_mcp.parsers.sight import Colour
from fumehood_mcp.parsers.text import raised, table_row, tidy

_FILLS = ("solidFill", "gradFill", "blipFill", "pattFill")


def read(package: Package, main: str, hidden: Hidden) -> list[Page]:
    presentation = package.xml(main)
    slides = package.related(main, "slide")
    size = attributes(child(presentation, "sldSz"))
    part = cache(package.xml)
    pages = []
    for number, listed in enumerate(presentation.iterfind("{*}sldIdLst/{*}sldId"), 1):
        hidden.page = number
        name = slides.get(relation_id(listed) or "", "")
        slide = package.xml(name)
        layout = package.first_related(name, "slideLayout")
        under = [part(each) for each in (layout, package.first_related(layout, "slideMaster")) if each]
        text_of = partial(_text, hidden=hidden, paper=_paper([slide, *under]))
        for shape in slide.findall("{*}cSld/{*}spTree/*"):
            if _is_off_slide(shape, size):
                hidden.add(sight.OFF_PAGE, text_of(shape))
                shape.clear()
        text = text_of(slide)
        for diagram in package.related(name, "diagramData").values():
            text += _text(package.xml(diagram), hidden, None)
        if notes := _notes(package, name, hidden):
            text += f"\nNotes: {notes}"
        if slide.get("show") in ("0", "false"):
            hidden.add("hidden slide", text)
            text = ""
        pages.append(Page(number=number, text=tidy(text)))
    return pages


def _notes(package: Package, slide: str, hidden: Hidden) -> str:
    if not (name := package.first_related(slide, "notesSlide")):
        return ""
    shapes = package.xml(name).iter("{*}sp")
    bodies = [
        shape for shape in shapes if attributes(child(shape, "nvSpPr", "nvPr", "ph")).get("type") == "body"
    ]
    return "".join(_text(body, hidden, None) for body in bodies).strip()


def _text(element: Element, hidden: Hidden, paper: Colour | None) -> str:
    name = tag(element)
    if name == "Fallback":
        return ""
    if name == "br":
        return "\n"
    if name == "tr":
        return table_row(_text(cell, hidden, None) for cell in element.iterfind("{*}tc"))
    if name in ("r", "fld"):
        text: str = element.findtext("{*}t", "")
        if attributes(child(element, "rPr")).get("baseline", "0")[:1] not in "-0":
            text = raised(text)
        reason = _why_unseen(child(element, "rPr"), paper)
    else:
        text = "".join([_text(each, hidden, paper) for each in element]) + ("\n" if name == "p" else "")
        is_shape = name in ("sp", "grpSp", "graphicFrame")
        reason = (
            sight.MARKED
            if is_shape and attributes(element.find("*/{*}cNvPr")).get("hidden") in ("1", "true")
            else None
        )
    if reason:
        hidden.add(reason, text)
    return " " if reason else text


def _why_unseen(properties: Element, paper: Colour | None) -> str | None:
    hundredths = attributes(properties).get("sz", "")
    if hundredths.isdecimal() and int(hundredths) < 100 * sight.SMALLEST_POINTS:
        return sight.TINY
    fill = child(properties, "solidFill")
    if fill is None or child(properties, "highlight") is not None:
        return None
    if attributes(fill.find("*/{*}alpha")).get("val") == "0":
        return sight.TRANSPARENT
    return sight.BLENDS_IN if sight.blends_in(_colour(fill), paper) else None


def _colour(holder: Element) -> Colour | None:
    """The theme's background is taken as white: what matters is whether text and slide share it."""
    if holder is None or not len(holder) or len(holder[0]):  # a child would tint it
        return None
    return sight.WHITE if holder[0].get("val") == "bg1" else sight.from_hex(holder[0].get("val"))


def _paper(layers: list[Element]) -> Colour | None:
    """Known only where the slide, its layout and its master have no picture or filled shape."""
    for layer in layers:
        if layer.find(".//{*}pic") is not None or layer.find(".//{*}fillRef") is not None:
            return None
        if any(layer.find(f".//{{*}}spPr/{{*}}{fill}") is not None for fill in _FILLS):
            return None
    for layer in layers:
        if (background := child(layer, "cSld", "bg")) is not None:
            if (reference := child(background, "bgRef")) is not None:
                return _colour(reference) if reference.get("idx") == "1001" else None
            return _colour(child(background, "bgPr", "solidFill"))
    return sight.WHITE


def _is_off_slide(shape: Element, size: dict[str, str]) -> bool:
    place = attributes(shape.find("*/{*}xfrm/{*}off")) | attributes(shape.find("*/{*}xfrm/{*}ext"))
    return any(
        int(place[start]) > int(size[length]) or int(place[start]) + int(place[length]) < 0
        for start, length in (("x", "cx"), ("y", "cy"))
        if start in place and length in place and length in size
    )
