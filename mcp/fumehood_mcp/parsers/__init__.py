"""The only code that reads a file format. All of it runs in a confined child."""

from collections.abc import Callable, Container

from fumehood_core.kinds import EXTRACT_TOOL, RENDER_TOOL, Kind
from fumehood_core.parsed import Picture
from fumehood_core.plugins.catalogue import kinds_with_text, measuring_tools
from fumehood_core.sandbox_messages import MIB, Reply
from fumehood_core.shapes import Closed
from fumehood_mcp.parsers import archives, images, mail, pdf, registered, text
from fumehood_mcp.parsers.members import Entries, lay_out
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.plain_text import Decoded, measure_text
from fumehood_mcp.task import Refusal, too_much_text

RENDER: dict[Kind, Callable[[Source], list[Picture]]] = {"image": images.render, "pdf": pdf.render}
ENTRIES: dict[Kind, Callable[[Source], Entries]] = {"archive": archives.entries, "email": mail.entries}


def answer(source: Source) -> Reply:
    tool, kind = source.task.tool, source.task.order.kind
    if tool in measuring_tools():
        return Reply(measured=registered.measure(tool, source))
    if tool == EXTRACT_TOOL:
        pages = registered.read(_among(kind, kinds_with_text(), "has no text to read"), source)
        if sum(len(page.text) for page in pages) > source.limits.text_mib * MIB:
            raise too_much_text(source.limits)
        return Reply(extracted=source.hidden.finish(pages, source.thumbnail))
    if tool == RENDER_TOOL:
        return Reply(pictures=RENDER[_among(kind, RENDER, "cannot be shown as a picture")](source))
    return Reply(members=lay_out(ENTRIES[_among(kind, ENTRIES, "has no members")](source), source))


def _among(kind: Kind, parsers: Container[Kind], otherwise: str) -> Kind:
    if kind not in parsers:
        raise Refusal("unsupported_format", f"A file of kind {kind} {otherwise}.")
    return kind


def preload() -> None:
    """Does once, before forking, what libraries put off until first use."""
    registered.load_ours()
    images.load_plugins()
    text.decode("Grüße aus Köln".encode("cp1252"))
    for shape in (*Closed.__subclasses__(), *(tool.result for tool in measuring_tools().values())):
        shape.model_rebuild()
    measure_text(Decoded("", "utf-8"), 0)
