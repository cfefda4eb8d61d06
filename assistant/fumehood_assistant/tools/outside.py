"""The tools of the MCP servers that the gateway holds. A server says what they do, and is not believed."""

import asyncio
import json
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import aiohttp

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.models import gateway_client
from fumehood_assistant.showing import safe_cut
from fumehood_assistant.tools.slips import meant_to_be_denied
from fumehood_assistant.tools.tool import Tool
from fumehood_assistant.zone import Zone
from fumehood_core import outside
from fumehood_core.assistant.plan import ModelChoice
from fumehood_core.terminal import inert

MOST_TOOLS = 100
DESCRIPTION_CHARACTERS = 1000
SCHEMA_CHARACTERS = 16_000
RESULT_CHARACTERS = 24_000
_TIMEOUT = aiohttp.ClientTimeout(total=outside.LONGEST_CALL_SECONDS + 30)  # the gateway's own is shorter
_ANY_ARGUMENTS = {"type": "object", "properties": {}, "additionalProperties": True}


async def outside_tools(context: Context, choice: ModelChoice, names: Sequence[str]) -> list[Tool]:
    """A tool that is named but not on offer stays, and says why: a server that is down ends no turn."""
    servers = outside.servers_of(names)
    listings = await asyncio.gather(*(_offered(context.zone, choice.key, server) for server in servers))
    declared: dict[str, dict[str, Any]] = {}
    slips: set[str] = set()
    for server, listing in zip(servers, listings, strict=True):
        offered = [] if isinstance(listing, Refusal) else listing
        slips |= meant_to_be_denied(context.policy, server, [_for_a_model(tool["name"]) for tool in offered])
        wanted = [tool for tool in offered if outside.is_among(tool["name"], names)]
        declared |= {tool["name"]: tool for tool in wanted[:MOST_TOOLS]}
        why = listing if isinstance(listing, Refusal) else "The server has no such tool, or the key lacks it."
        for name in names:
            if outside.server_of(name) == server and not name.endswith("*"):
                declared.setdefault(name, {"description": f"Not available at present. {why}"})
    tools = {
        _for_a_model(name): _tool(choice.key, name, declaration)
        for name, declaration in declared.items()
        if name == _for_a_model(name) or context.policy.allows_tool(name)  # a new spelling escapes no rule
    }
    return [tool for name, tool in tools.items() if name not in slips]


def _for_a_model(name: str) -> str:
    """MCP allows names that providers refuse."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]


def _tool(key: str, name: str, declared: dict[str, Any]) -> Tool:
    schema = {"properties": {}, **declared.get("inputSchema", _ANY_ARGUMENTS)}
    return Tool(
        name=_for_a_model(name),
        description=inert(declared.get("description") or name, keep="\n")[:DESCRIPTION_CHARACTERS],
        arguments=schema if len(json.dumps(schema)) <= SCHEMA_CHARACTERS else _ANY_ARGUMENTS,
        run=partial(_call, key, name),
        effect="acts",
    )


async def _call(key: str, name: str, context: Context, arguments: dict[str, Any]) -> str:
    result = await _ask(
        context.zone, key, outside.server_of(name), "tools/call", name=name, arguments=arguments
    )
    text = "\n".join(map(_text_of, result["content"]))
    if not text and result.get("structuredContent") is not None:
        text = json.dumps(result["structuredContent"], ensure_ascii=False)
    if (end := safe_cut(context, text, RESULT_CHARACTERS)) < len(text):
        text = f"{text[:end]}\n[Cut: {len(text):,} characters in all.]"
    text = inert(text.replace("\r\n", "\n"), keep="\n\t")
    if result.get("isError"):
        raise Refusal(502, "tool_failed", text or "The tool failed, and gave no reason.")
    return text


def _text_of(part: dict[str, Any]) -> str:
    text: str | None = part.get("resource", part).get("text", part.get("uri"))
    return f"[A part that is not text was left out: {part['type']}.]" if text is None else text


async def _offered(zone: Zone, key: str, server: str) -> list[dict[str, Any]] | Refusal:
    try:
        return list((await _ask(zone, key, server, "tools/list"))["tools"])
    except Refusal as refusal:
        return refusal


async def _ask(zone: Zone, key: str, server: str, method: str, **params: Any) -> dict[str, Any]:
    """The route is stateless, so this is one request. It is never sent again: it may have acted."""
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    headers = {
        "authorization": f"Bearer {key}",
        "accept": "application/json, text/event-stream",
        outside.SERVERS_HEADER: server,
    }
    session = await zone.part(gateway_client)
    try:
        async with session.post("/mcp/", json=request, headers=headers, timeout=_TIMEOUT) as response:
            if response.content_type == "text/event-stream":  # only the sandbox's side answers so
                problem = "This key has no outside tools. Grant them in gateway/agents.yaml."
                raise Refusal(403, "tool_not_allowed", problem)
            message = await response.json()
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        problem = "The gateway gave no answer. A call may still have taken effect."
        raise Refusal(502, "gateway_unreachable", problem) from error
    if "error" in message:
        raise Refusal(502, "tool_failed", inert(str(message["error"]["message"]))[:DESCRIPTION_CHARACTERS])
    return dict(message["result"])
