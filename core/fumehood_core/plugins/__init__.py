"""Kinds and tools come from entry points, fumehood's own among them. See docs/plugins.md."""

from fumehood_core.plugins.entries import ASSISTANT_TOOLS, registered


def assistant_tool_names() -> list[str]:
    """Loads none of them."""
    return list(registered(ASSISTANT_TOOLS))
