"""Finds tools by name. Ours register as a plugin's do."""

from collections.abc import Sequence
from importlib.metadata import entry_points

from fumehood_assistant.context import Context
from fumehood_assistant.tools.tool import Tool
from fumehood_core.assistant.plan import ModelChoice


async def find_tools(context: Context, choice: ModelChoice, names: Sequence[str]) -> list[Tool]:
    registered = entry_points(group="fumehood.assistant_tools")
    return [registered[name].load() for name in names]
