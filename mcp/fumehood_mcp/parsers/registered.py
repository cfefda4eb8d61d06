"""Calls the parser that is registered for a kind or a tool. A plugin's is imported anew for each file."""

import pkgutil
from typing import Any

from pydantic import ValidationError

from fumehood_core.kinds import Kind
from fumehood_core.parsed import Measured, Page
from fumehood_core.plugins.catalogue import kinds, kinds_with_text, measuring_tools, readers_of
from fumehood_core.plugins.entries import KINDS, SANDBOX_TOOLS, Entry, registered
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.task import Refusal


def measure(name: str, source: Source) -> Measured:
    entry, tool = registered(SANDBOX_TOOLS)[name], measuring_tools()[name]
    found = _parser(entry, tool.measure)(source)
    if isinstance(found, Measured):
        return found
    if not isinstance(found, dict):
        raise _blame(entry, "did not return a dict")
    try:
        return source.measured(tool.result.model_validate(found | {"bytes": source.size}, strict=True))
    except ValidationError as error:
        fault = error.errors()[0]
        raise _blame(entry, f"returned a wrong `{fault['loc'][0]}` ({fault['msg']})") from error


def read(kind: Kind, source: Source) -> list[Page]:
    for entry in readers_of(kind):
        if (pages := _parser(entry, kinds()[entry.name].read)(source)) is None:
            continue
        if not (isinstance(pages, list) and all(isinstance(page, Page) for page in pages)):
            raise _blame(entry, "did not return a list of pages")
        return pages
    raise Refusal("unsupported_format", f"The parser for {kind} found no text in this file.")


def load_ours() -> None:
    """Before any fork, so that no child pays for it."""
    for name in kinds_with_text():
        if registered(KINDS)[name].is_ours:
            pkgutil.resolve_name(str(kinds()[name].read))


def _parser(entry: Entry, target: object) -> Any:
    try:
        return pkgutil.resolve_name(str(target))
    except MemoryError:
        raise
    except Exception as error:
        raise _blame(entry, f"could not be imported ({type(error).__name__}: {error})") from error


def _blame(entry: Entry, fault: str) -> Refusal:
    """The fault is not the file's, so it is not remembered."""
    return Refusal("parser_crashed", f"{entry.name}, of the package {entry.package}, {fault}.")
