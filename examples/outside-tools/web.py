"""Searches the web through one SearXNG instance, which must have the `json` format turned on."""

import httpx2
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from fumehood_core.tool_server import required, serve_tools

SEARXNG = required("SEARXNG_URL").rstrip("/")
RESULTS = 8

server = MCPServer("web")


@server.tool(structured_output=False)
def search(query: str) -> str:
    """Searches the web. Gives each result's title, address and summary."""
    try:
        reply = httpx2.get(f"{SEARXNG}/search", params={"q": query, "format": "json"}, timeout=20)
        results = reply.raise_for_status().json()["results"][:RESULTS]
    except httpx2.HTTPError as error:
        raise ToolError("The search service is down, or does not give JSON.") from error
    found = (f"{each.get('title')}\n{each.get('url')}\n{each.get('content') or ''}" for each in results)
    return "\n\n".join(found) or "Nothing was found."


serve_tools(server, required("WEB_TOKEN"), 4101)
