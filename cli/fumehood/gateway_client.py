"""The OpenAI SDK, pointed at the lab's gateway."""

import httpx2
import openai

from fumehood_core.addresses import base_url, socket_path


def open_client(address: str, secret: str) -> openai.OpenAI:
    http = httpx2.Client(transport=httpx2.HTTPTransport(uds=socket_path(address)), trust_env=False)
    return openai.OpenAI(base_url=f"{base_url(address)}/v1", api_key=secret, http_client=http, max_retries=0)


def reason_for(error: openai.APIError) -> str:
    """The gateway's own sentence, without the SDK's wrapping."""
    if isinstance(error, openai.APITimeoutError):
        return "The model did not answer in time."
    if isinstance(error, openai.APIConnectionError):
        return "The gateway did not answer. `fumehood logs gateway` may say why."
    return str(error.body.get("message")) if isinstance(error.body, dict) else error.message
