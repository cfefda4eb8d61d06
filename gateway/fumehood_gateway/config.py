"""What the host tells the gateway."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fumehood_core import wiring


@dataclass(frozen=True, repr=False)
class Config:
    model_list: list[dict[str, Any]]
    left_out: dict[str, str]
    """For each model that is not set up, what to do about it."""
    fallbacks: list[dict[str, list[str]]]
    environment_variables: dict[str, str]
    mcp_servers: dict[str, dict[str, Any] | str]
    """For each server of outside tools, how to reach it or why it is left out."""
    ledger_url: str
    master_key: str
    sandbox_url: str | None
    sandbox_token: str | None
    langfuse_url: str | None
    langfuse_keys: tuple[str, str]


def load_config(environment: Mapping[str, str]) -> Config:
    resolved = json.loads(environment[wiring.GATEWAY_CONFIG])
    for number, entry in enumerate(resolved["model_list"]):
        params = entry["litellm_params"]
        entry["model_info"]["id"] = f"entry-{number}"  # the proxy says by this which entry answered
        if params.get("api_base") == f"os.environ/{wiring.MOCK_URL}":
            params["api_base"] = f"{environment[wiring.MOCK_URL]}/v1"
        if params["model"].startswith("ollama") and "api_base" in params:
            # LiteLLM asks this server about the model, and would otherwise ask Ollama's default port.
            resolved["environment_variables"].setdefault("OLLAMA_API_BASE", params["api_base"])
    return Config(
        **resolved,
        ledger_url=environment[wiring.LEDGER_URL],
        master_key=environment["GATEWAY_MASTER_KEY"],
        sandbox_url=environment.get(wiring.SANDBOX_URL),
        sandbox_token=environment.get(wiring.SANDBOX_TOKEN),
        langfuse_url=environment.get("LANGFUSE_BASE_URL"),
        langfuse_keys=(
            environment.get("LANGFUSE_PUBLIC_KEY", ""),
            environment.get("LANGFUSE_SECRET_KEY", ""),
        ),
    )
