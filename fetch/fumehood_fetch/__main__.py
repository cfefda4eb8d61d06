"""Serves the one tool, `fetch`."""

import asyncio
import os
from contextlib import suppress
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from fumehood_core.allowlist import PORT, Allowlist
from fumehood_core.terminal import inert
from fumehood_core.tool_server import required, serve_tools
from fumehood_fetch.download import download
from fumehood_fetch.guard import NotFetched
from fumehood_fetch.reading import text_of

CHARACTERS = 20_000
AT_ONCE = 8


def build_server(allowlist: Allowlist) -> MCPServer:
    server, turns = MCPServer("fetch"), asyncio.Semaphore(AT_ONCE)
    sites = ", ".join(map(str, allowlist.sites)) or "none"

    @server.tool(description=f"Gets a web page as text. Allowed hosts: {sites}.", structured_output=False)
    async def fetch(
        url: str, start: Annotated[int, Field(ge=0, description="Characters to skip, to read on.")] = 0
    ) -> str:
        try:
            async with turns:
                page = await download(url, allowlist)
                text = await asyncio.to_thread(text_of, page)
        except NotFetched as error:
            raise ToolError(inert(str(error))) from error
        end = start + CHARACTERS
        more = f"\n[{len(text) - end:,} more characters: use start={end}.]" if end < len(text) else ""
        return inert(f"{page.url}\n\n{text[start:end]}{more}".replace("\r\n", "\n"), keep="\n\t")

    return server


if __name__ == "__main__":
    allowed = Allowlist.parse(os.environ.get("FETCH_ALLOW", ""), os.environ.get("FETCH_ALLOW_PRIVATE", ""))
    with suppress(KeyboardInterrupt):
        serve_tools(build_server(allowed), required("FETCH_TOKEN"), PORT)
