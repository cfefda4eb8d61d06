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

# The gateway
GATEWAY_CONFIG = "FUMEHOOD_GATEWAY_CONFIG"
LEDGER_URL = "FUMEHOOD_LEDGER_URL"
MOCK_URL = "FUMEHOOD_MOCK_URL"
SANDBOX_URL = "FUMEHOOD_SANDBOX_URL"

# The gateway and the sandbox
SANDBOX_TOKEN = "FUMEHOOD_SANDBOX_TOKEN"

# Headers between agent and gateway
RUN_HEADER = "x-fumehood-run"
RUN_BUDGET_HEADER = "x-fumehood-run-budget"
COST_HEADER = "x-fumehood-cost"


def upload_token(sandbox_token: str) -> str:
    """Opens the upload door and not the tools, so that the agent cannot go around the gateway."""
    return hmac.new(sandbox_token.encode(), b"upload", "sha256").hexdigest()
