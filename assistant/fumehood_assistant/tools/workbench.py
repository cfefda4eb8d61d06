"""The built-in tools. This zone has no files, so the host carries each one out."""

import asyncio
import inspect
from collections import defaultdict
from typing import Literal

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.tools.tool import Tool
from fumehood_assistant.zone import Zone
from fumehood_core.assistant import workbench as calls
from fumehood_core.errors import SetupError
from fumehood_core.kinds import KINDS_WITH_MEMBERS


async def _use(context: Context, call: calls.Call) -> str:
    doing = (isinstance(call, calls.SaveFile) and call.recipe) or call
    if not context.policy.allows_tool(doing.tool):
        raise Refusal(403, "tool_denied", f"Your policy does not allow {doing.tool}.")
    needs_files = doing.named() or isinstance(doing, calls.ListFiles)
    permitted = None
    if context.policy.filters:
        permitted = await _permitted(context) if needs_files else {}
    request = calls.UseTool(
        tenant=context.caller.tenant, tool=call.tool, arguments=call.model_dump_json(), permitted=permitted
    )
    queues = await context.zone.part(_queues)
    try:
        async with queues[context.caller.tenant, context.caller.name]:
            return await context.zone.host.call(request)
    except SetupError as error:
        raise Refusal(422, "tool_failed", str(error)) from error


async def _queues(zone: Zone) -> defaultdict[tuple[str, str], asyncio.Semaphore]:
    """The host serves in order of arrival, so one caller's many calls would hold up everyone else's."""
    return defaultdict(lambda: asyncio.Semaphore(calls.AT_ONCE))


async def _permitted(context: Context) -> dict[str, str]:
    """What read_item would show. But no archive or mail, whose members the filters may hide."""
    from fumehood_assistant.search.catalog import readable
    from fumehood_assistant.search.rows import own_column
    from fumehood_assistant.search.snapshot import Snapshot, reading

    async def read(snapshot: Snapshot) -> list[list[str]]:
        table = snapshot.rows.filter(readable(context, snapshot.rows))
        return [table[own_column(table, name)].to_pylist() for name in ("id", "kind", "sha256")]

    ids, kinds, hashes = await reading(context, read)
    return {
        item_id: sha256
        for item_id, kind, sha256 in zip(ids, kinds, hashes, strict=True)
        if sha256 and kind not in KINDS_WITH_MEMBERS
    }


def _tool(shape: type[calls.Call], effect: Literal["reads", "acts"] = "reads", trusted: bool = False) -> Tool:
    """Whatever a box changes is thrown away, so even `shell` only reads."""
    return Tool(shape.tool, inspect.getdoc(shape) or "", shape, _use, effect, trusted)


LIST_FILES = _tool(calls.ListFiles)
READ_FILE = _tool(calls.ReadFile)
SEARCH_FILES = _tool(calls.SearchFiles)
SHELL = _tool(calls.Shell)
PYTHON = _tool(calls.Python)
EDIT_FILE = _tool(calls.EditFile)
DIFF_FILES = _tool(calls.DiffFiles)
ARCHIVE = _tool(calls.Archive)
GIT_HISTORY = _tool(calls.GitHistory)
CONVERT_IMAGE = _tool(calls.ConvertImage)
SYSTEM_FACTS = _tool(calls.SystemFacts, trusted=True)
SAVE_FILE = _tool(calls.SaveFile, "acts")  # a recipe's refusal can quote a file
