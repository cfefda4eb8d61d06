"""Lists and restarts the Docker containers that have one label. It cannot make a container or enter one."""

import json
from typing import Any

import httpx2
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from fumehood_core.tool_server import required, serve_tools

LABEL = required("CONTAINERS_LABEL")

engine = httpx2.Client(
    transport=httpx2.HTTPTransport(uds=required("CONTAINERS_SOCKET")), base_url="http://localhost", timeout=40
)
server = MCPServer("containers")


def labelled() -> dict[str, Any]:
    reply = engine.get("/containers/json", params={"all": "true", "filters": json.dumps({"label": [LABEL]})})
    return {each["Names"][0].removeprefix("/"): each for each in reply.raise_for_status().json()}


@server.tool(structured_output=False)
def status() -> str:
    """Lists the containers, each with its image and state."""
    lines = (f"{name}: {each['Image']}, {each['Status']}" for name, each in labelled().items())
    return "\n".join(lines) or "There are none."


@server.tool(structured_output=False)
def restart(name: str) -> str:
    """Restarts one of the listed containers."""
    if not (container := labelled().get(name)):
        raise ToolError("That is not one of the listed containers.")
    engine.post(f"/containers/{container['Id']}/restart").raise_for_status()
    return f"Restarted {name}."


serve_tools(server, required("CONTAINERS_TOKEN"), 4103)
