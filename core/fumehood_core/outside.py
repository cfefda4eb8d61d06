"""Outside tools are named `SERVER-tool`, or `SERVER-*` for all of a server. No other name has a `-`."""

from collections.abc import Collection, Iterable

SERVERS_HEADER = "x-mcp-servers"
"""Narrows a listing to these servers, with commas between them."""
LONGEST_CALL_SECONDS = 600


def is_outside(tool: str) -> bool:
    return "-" in tool


def server_of(tool: str) -> str:
    return tool.partition("-")[0]


def servers_of(tools: Iterable[str]) -> list[str]:
    return sorted({server_of(tool) for tool in tools if is_outside(tool)})


def is_among(tool: str, names: Collection[str]) -> bool:
    return is_outside(tool) and (tool in names or f"{server_of(tool)}-*" in names)
