"""Runs commands from a fixed list on one machine. No word of the model's reaches a shell."""

import subprocess
from typing import Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from fumehood_core.tool_server import required, serve_tools

COMMANDS = {"system": "uname -a", "disks": "df -h", "load": "cat /proc/loadavg"}
SSH = [
    *("ssh", "-F", "none", "-i", required("SSH_KEY_FILE")),
    *("-o", f'UserKnownHostsFile="{required("SSH_KNOWN_HOSTS")}"', "-o", "StrictHostKeyChecking=yes"),
    *("-o", "BatchMode=yes", "-o", "IdentitiesOnly=yes", "-o", "IdentityAgent=none"),
    *("--", required("SSH_TARGET")),
]

server = MCPServer("ssh")


@server.tool(structured_output=False)
def report(about: Literal["system", "disks", "load"]) -> str:
    """Reports on the remote machine."""
    try:
        done = subprocess.run(
            [*SSH, COMMANDS[about]],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=30,
        )
    except subprocess.TimeoutExpired as error:
        raise ToolError("The machine did not answer in 30 s.") from error
    if done.returncode:
        raise ToolError(done.stderr)
    return done.stdout


serve_tools(server, required("SSH_TOKEN"), 4102)
