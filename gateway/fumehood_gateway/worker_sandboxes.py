"""Sends a worker's tool calls to that worker's own sandbox, once the proxy has allowed them."""

import hmac
from collections.abc import Mapping
from typing import Any

from fumehood_core import wiring
from fumehood_gateway.refusals import Refusal


class WorkerSandboxes:
    def __init__(self, master_key: str) -> None:
        self._secret = wiring.worker_secret(master_key)

    def address_in(self, headers: Mapping[str, str]) -> str | None:
        """Only a worker can sign an address, so an agent cannot point the gateway anywhere else."""
        if (given := headers.get(wiring.SANDBOX_PASS_HEADER)) is None:
            return None
        address = given.partition(" ")[2]
        if not hmac.compare_digest(given.encode(), wiring.sandbox_pass(self._secret, address).encode()):
            raise Refusal(403, "invalid_pass", "No worker of this lab has signed that sandbox's address.")
        return address

    def attach(self) -> None:
        """To LiteLLM they are all one MCP server, so a key's tools and limits hold for each."""
        from litellm.proxy._experimental.mcp_server.mcp_server_manager import (
            global_mcp_server_manager as manager,
        )

        create = manager.create_mcp_client

        async def create_for_caller(*arguments: Any, **options: Any) -> Any:
            if not (address := self.address_in(options.get("raw_headers") or {})):
                return await create(*arguments, **options)
            options["mcp_auth_header"] = wiring.worker_sandbox_token(self._secret, address)
            client = await create(*arguments, **options)
            client.server_url = f"{address}/mcp"
            return client

        manager.create_mcp_client = create_for_caller
