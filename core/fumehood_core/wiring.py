"""The environment variables through which a runtime tells each zone where the others are.

An address is `unix:/path/to/socket` or `http://host:port`.
"""

import hmac

LISTEN = "FUMEHOOD_LISTEN"
"""For a server: `fd:3,fd:4` for inherited sockets, or `host:port`."""

# The agent
GATEWAY = "FUMEHOOD_GATEWAY"
UPLOAD_DOOR = "FUMEHOOD_UPLOAD_DOOR"
UPLOAD_TOKEN = "FUMEHOOD_UPLOAD_TOKEN"
MEMORY_URL = "FUMEHOOD_MEMORY_URL"

# The assistant, besides GATEWAY
ASSISTANT_URL = "FUMEHOOD_ASSISTANT_URL"

# The gateway
GATEWAY_CONFIG = "FUMEHOOD_GATEWAY_CONFIG"
LEDGER_URL = "FUMEHOOD_LEDGER_URL"
MOCK_URL = "FUMEHOOD_MOCK_URL"
SANDBOX_URL = "FUMEHOOD_SANDBOX_URL"

# The gateway and the sandbox
SANDBOX_TOKEN = "FUMEHOOD_SANDBOX_TOKEN"

# A worker, besides GATEWAY and MEMORY_URL
QUEUE_URL = "FUMEHOOD_QUEUE_URL"
QUEUE = "FUMEHOOD_QUEUE"
WORKER_SECRET = "FUMEHOOD_WORKER_SECRET"
WORKER_INPUT = "FUMEHOOD_WORKER_INPUT"
WORKER_HIDDEN = "FUMEHOOD_WORKER_HIDDEN"
"""A JSON list of the lab's own paths inside the input."""

# A worker's agent
SANDBOX_PASS = "FUMEHOOD_SANDBOX_PASS"

# Headers between agent and gateway
RUN_HEADER = "x-fumehood-run"
RUN_BUDGET_HEADER = "x-fumehood-run-budget"
COST_HEADER = "x-fumehood-cost"
SANDBOX_PASS_HEADER = "x-fumehood-sandbox"

TRACES_ROUTE = "/api/public/otel/v1/traces"
"""Langfuse's own, and so the gateway's."""


def upload_token(sandbox_token: str) -> str:
    """Opens the upload door and not the tools, so that the agent cannot go around the gateway."""
    return _derived(sandbox_token, "upload")


def worker_secret(master_key: str) -> str:
    """Known to the gateway and the workers, and to no agent or sandbox."""
    return _derived(master_key, "workers")


def worker_sandbox_token(secret: str, address: str) -> str:
    return _derived(secret, f"token {address}")


def sandbox_pass(secret: str, address: str) -> str:
    """Has the gateway send an agent's tool calls to the sandbox at this address. It opens nothing there."""
    return f"{_derived(secret, f'pass {address}')} {address}"


def _derived(secret: str, purpose: str) -> str:
    return hmac.new(secret.encode(), purpose.encode(), "sha256").hexdigest()
