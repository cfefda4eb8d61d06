"""Finds tools by name. Ours register as a plugin's do."""

import pkgutil
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from fumehood_assistant.context import Context
from fumehood_assistant.tools.tool import Tool
from fumehood_core.assistant.plan import ModelChoice
from fumehood_core.errors import SetupError
from fumehood_core.outside import is_outside
from fumehood_core.plugins.entries import ASSISTANT_TOOLS, Entry, plugin_entries, registered


async def find_tools(context: Context, choice: ModelChoice, names: Sequence[str]) -> list[Tool]:
    tools = [_load(name) for name in dict.fromkeys(names) if not is_outside(name)]
    if outside := [name for name in names if is_outside(name)]:
        from fumehood_assistant.tools.outside import outside_tools

        tools += await outside_tools(context, choice, outside)
    return tools


@cache
def _load(name: str) -> Tool:
    known = registered(ASSISTANT_TOOLS)
    if not (entry := known.get(name)):
        raise SetupError(f"There is no tool {name!r}. There are: {', '.join(known)}.")
    if _would_import_a_parser(entry):
        raise entry.fault("importing it would import a parser too. Give the tool a module of its own")
    try:
        tool = pkgutil.resolve_name(entry.target)
    except Exception as error:
        raise entry.fault(f"it could not be imported ({type(error).__name__}: {error})") from error
    if not isinstance(tool, Tool):
        raise entry.fault(f"{entry.target} is not a Tool")
    if tool.effect not in ("reads", "acts"):
        raise entry.fault(f"its effect is {tool.effect!r}, and not `reads` or `acts`")
    return replace(tool, name=name)  # policies go by this name, so no tool may pass for another


def _would_import_a_parser(tool: Entry) -> bool:
    parsers = (entry.module for entry in plugin_entries() if entry.group != ASSISTANT_TOOLS)
    return any(f"{tool.module}.".startswith(f"{module}.") for module in parsers)
