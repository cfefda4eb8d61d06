"""The kinds and sandbox tools that are installed. Asking imports no parser."""

import pkgutil
from functools import cache
from typing import TYPE_CHECKING, Any

from fumehood_core.kinds import EXTRACT_TOOL, RENDER_TOOL, UNPACK_TOOL, Kind
from fumehood_core.plugins.declarations import FileKind, SandboxTool
from fumehood_core.plugins.entries import KINDS, SANDBOX_TOOLS, Entry, registered

if TYPE_CHECKING:
    from fumehood_core.plugins.reading import Declaration

_OTHER_TOOLS = (EXTRACT_TOOL, RENDER_TOOL, UNPACK_TOOL)


@cache
def kinds() -> dict[Kind, FileKind]:
    found = {}
    for name, entry in registered(KINDS).items():
        kind = found[name] = _declared(entry, FileKind)
        if not (entry.is_ours or (kind.refines and kind.signature)):
            raise entry.fault("a kind needs both `refines` and `signature`")
    return found


@cache
def measuring_tools() -> dict[str, SandboxTool]:
    found = {}
    for name, entry in registered(SANDBOX_TOOLS).items():
        tool = found[name] = _declared(entry, SandboxTool)
        if name in _OTHER_TOOLS:
            raise entry.fault("fumehood has that name already")
        if tool.kind not in kinds():
            raise entry.fault(f"there is no kind {tool.kind!r}. There are: {', '.join(kinds())}")
    return found


def sandbox_tools() -> list[str]:
    return [*measuring_tools(), *_OTHER_TOOLS]


@cache
def kinds_with_text() -> list[Kind]:
    return [name for name in kinds() if readers_of(name)]


def lineage(kind: Kind) -> list[Kind]:
    """The kind, and then the one that it refines. Whatever takes the latter can take the former."""
    refined = kinds()[kind].refines
    return [kind, refined] if refined else [kind]


def readers_of(kind: Kind) -> list[Entry]:
    """Whose parsers may give this kind's text."""
    return [registered(KINDS)[each] for each in lineage(kind) if kinds()[each].read]


def fields_of(tool: str) -> list[str]:
    return list(measuring_tools()[tool].result.model_fields)


def for_model(tool: str, result: dict[str, Any]) -> dict[str, Any]:
    """What a blind specialist sees. The hash would identify the file, and make every request differ."""
    shown: dict[str, Any] = measuring_tools()[tool].result.model_validate(result).model_dump(exclude={"hash"})
    return shown


def _declared(entry: Entry, shape: "type[Declaration]") -> "Declaration":
    if entry.is_ours:
        ours: Declaration = pkgutil.resolve_name(entry.target)
        return ours
    from fumehood_core.plugins.reading import read_declaration

    return read_declaration(entry, shape)
