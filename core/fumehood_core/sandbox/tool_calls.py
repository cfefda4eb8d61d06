"""Calls the sandbox's tools through the gateway's MCP route.

That route is stateless, so a call is one JSON-RPC request. The SDK's client takes 1.5 s to import.
"""

import json
from typing import Any

import aiohttp

from fumehood_core import wiring
from fumehood_core.addresses import open_session
from fumehood_core.errors import ItemError
from fumehood_core.kinds import SANDBOX_SERVER
from fumehood_core.limits import Limits
from fumehood_core.sandbox.door import Unavailable, malformed
from fumehood_core.sandbox_messages import MIB, Order

MOST_RESPONSE_BYTES = 8 * MIB
TIMEOUT = aiohttp.ClientTimeout(
    total=120
)  # a tool never waits for a slow file, but a gateway may be starting


class RateLimited(Unavailable):
    """The key's own limit, which passes within a minute."""


class ToolCalls:
    def __init__(self, gateway_address: str, limits: Limits, sandbox_pass: str | None = None) -> None:
        self._session = open_session(gateway_address)
        if sandbox_pass:
            self._session.headers[wiring.SANDBOX_PASS_HEADER] = sandbox_pass
        self._session.headers["accept"] = "application/json, text/event-stream"
        self._limits = limits.model_dump(exclude_defaults=True)

    async def close(self) -> None:
        await self._session.close()

    async def call(self, key: str, tool: str, orders: list[Order]) -> list[str]:
        """Gives one line for each order, not yet validated."""
        files = [order.model_dump(exclude_defaults=True) for order in orders]
        request = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {
                "name": f"{SANDBOX_SERVER}-{tool}",
                "arguments": {"files": files, "limits": self._limits},
            },
        }
        headers = {"authorization": f"Bearer {key}"}
        async with self._session.post("/mcp/", json=request, headers=headers, timeout=TIMEOUT) as response:
            body = bytearray()
            async for piece in response.content.iter_any():
                body += piece
                if len(body) > MOST_RESPONSE_BYTES:
                    raise malformed()
        if response.status != 200:
            raise _refusal(tool, response.status, body.decode(errors="replace"))
        try:
            message = _message(body, response.content_type)
            if "error" in message:
                raise _refusal(tool, 200, str(message["error"]["message"]))
            text: str = message["result"]["content"][0]["text"]
            if message["result"].get("isError"):
                raise _refusal(tool, 200, text)
            lines = text.split("\n")
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise malformed() from error
        if len(lines) != len(orders):
            raise malformed()
        return lines


def _message(body: bytearray, content_type: str) -> Any:
    if content_type != "text/event-stream":
        return json.loads(body)
    events = [line[5:] for line in body.splitlines() if line.startswith(b"data:")]
    if not events:
        raise Unavailable("the gateway ended its reply early")
    return json.loads(events[-1])  # notifications come before the response


def _refusal(tool: str, status: int, text: str) -> Exception:
    if status == 401:
        return ItemError("invalid_key", "The gateway refused the virtual key. Run `fumehood keys`.")
    if status == 403 or "not allowed" in text:
        return ItemError(
            "tool_not_allowed",
            f"This key may not call {tool}. Add it to the key's tools in gateway/agents.yaml.",
        )
    if status == 429 or "rate limit" in text.lower():
        return RateLimited("the key is at its rate limit")
    return Unavailable(f"the gateway answered {status}: {text[:200]!r}")
