"""Starts the gateway."""

import gc
import os

# LiteLLM reads these as it is imported. Without them it fetches files from the internet, and loads .env.
LITELLM_ENVIRONMENT = {
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    "LITELLM_TELEMETRY_DISABLED": "true",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOG": "CRITICAL",  # its errors quote prompts; ours are logged in `calls`
    "LITELLM_MCP_CLIENT_TIMEOUT": "86400",  # the sandbox enforces each file's deadline
}


def main() -> None:
    os.environ.update(LITELLM_ENVIRONMENT)
    gc.disable()  # until the proxy has loaded: collecting would be a quarter of the start

    import pydantic

    pydantic.BaseModel.model_config["defer_build"] = True  # most of LiteLLM's types are never used

    from fumehood_core.serving import listening_sockets, serve

    sockets = listening_sockets()

    from fumehood_gateway.app import Gateway
    from fumehood_gateway.config import load_config

    serve(Gateway(load_config(os.environ)), sockets)


if __name__ == "__main__":
    main()
