"""Adds the kind `json`, and a tool that measures it. Only the sandbox ever imports this file."""

import json
from collections.abc import Iterator
from typing import Any

from fumehood_mcp.plugin import FileKind, Page, Refusal, SandboxTool, Source


class Members(list[tuple[str, Any]]):
    """An object. A dict would drop all but the last of a repeated key."""


def load(source: Source) -> Any:
    """Numbers stay as they were written, so that a quote of one is true to the file."""
    return json.loads(source.whole(), object_pairs_hook=Members, parse_float=str, parse_int=str)


def leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, list) and value:
        for key, inner in value if isinstance(value, Members) else enumerate(value):
            yield from leaves(inner, (*path, str(key)))
    elif isinstance(value, Members):
        yield path, "{}"
    else:
        yield path, value if isinstance(value, str) else json.dumps(value)


def read(source: Source) -> list[Page] | None:
    try:
        document = load(source)
    except ValueError:
        return None  # it only begins like JSON, so it is read as any other text
    lines = (f"{'.'.join(path)}: {value}" for path, value in leaves(document))
    return [Page(number=None, text="\n".join(lines))]


def measure(source: Source) -> dict[str, Any]:
    try:
        document = load(source)
    except ValueError as error:
        raise Refusal("damaged", f"The file begins like JSON, but is not: {error}.") from error
    depths = [len(path) for path, _ in leaves(document)]
    root = "object" if isinstance(document, Members) else "array"
    return {"root": root, "depth": max(depths), "values": len(depths)}


JSON = FileKind(
    refines="text",
    signature=rb'(?:\s*\[)*\s*\{\s*["}]|(?:\s*\[)+\s*(?:"|-?[\d.]+\s*,)',
    media_type="application/json",
    read=read,
)

PROCESS_JSON = SandboxTool(
    kind="json",
    measure=measure,
    result={"root": ["object", "array"], "depth": int, "values": int},
)
