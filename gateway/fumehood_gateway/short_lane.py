"""Sends a plain call without the proxy, which would spend several times the CPU on it."""

import urllib.request
from functools import lru_cache
from typing import Any

import aiohttp
import litellm
from pydantic_core import from_json, to_json

from fumehood_gateway.bodies import Body
from fumehood_gateway.catalog import Deployment, Model
from fumehood_gateway.proxy import TIMEOUT_SECONDS, Proxy
from fumehood_gateway.refusals import from_exception, from_provider
from fumehood_gateway.replies import Reply, whole_reply
from fumehood_kb.keys import Rights


def can_take(body: Body, model: Model, rights: Rights) -> bool:
    """Rate limits, fallbacks and load balancing are the proxy's to enforce."""
    return (
        ("messages" in body or _speaks_as_we_do(model.deployments[0]))
        and not body.get("stream")
        and not rights.rate_limited
        and len(model.deployments) == 1
        and not model.deployments[0].params.keys() & {"rpm", "tpm", "max_parallel_requests"}
    )


def _speaks_as_we_do(deployment: Deployment) -> bool:
    return deployment.provider == "openai" and deployment.params.keys() == {"model", "api_base", "api_key"}


def open_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS, sock_connect=10),
        cookie_jar=aiohttp.DummyCookieJar(),
        trust_env=bool(urllib.request.getproxies()),  # costs a thread hop on every call
    )


class ShortLane:
    def __init__(self, session: aiohttp.ClientSession, proxy: Proxy) -> None:
        self._session = session
        self._proxy = proxy
        _openai_parameters("gpt-5", {"max_tokens": 1})  # makes its lazy imports before the proxy's thread

    async def send(self, deployment: Deployment, body: Body) -> Reply:
        if _speaks_as_we_do(deployment):
            return await self._pass_on(deployment, body)
        return await self._translate(deployment, body)

    async def _pass_on(self, deployment: Deployment, body: Body) -> Reply:
        """The endpoint speaks the caller's format, so LiteLLM need only fit the parameters to the model."""
        try:
            route, request = "embeddings", body
            if "messages" in body:
                route = "chat/completions"
                request = {"messages": body["messages"], **_openai_parameters(deployment.model, body)}
            async with self._session.post(
                f"{deployment.params['api_base']}/{route}",
                data=aiohttp.BytesPayload(
                    to_json({**request, "model": deployment.model}), content_type="application/json"
                ),
                headers={"authorization": f"Bearer {deployment.params['api_key']}"},
                allow_redirects=False,
            ) as response:
                content = await response.read()
        except (aiohttp.ClientError, TimeoutError, litellm.BadRequestError) as error:
            raise from_exception(error) from error
        if response.status != 200:
            raise from_provider(response.status, content.decode(errors="replace"), response.headers)
        return whole_reply(content)

    async def _translate(self, deployment: Deployment, body: Body) -> Reply:
        await self._proxy.loaded()  # two threads importing parts of LiteLLM could deadlock
        arguments = {
            "timeout": TIMEOUT_SECONDS,
            **deployment.params,
            **body,
            "model": deployment.params["model"],
        }
        try:
            response = await litellm.acompletion(**{**arguments, "max_retries": 0, "drop_params": True})
        except Exception as error:  # LiteLLM's exceptions share no base of their own
            raise from_exception(error) from error
        return whole_reply(response.model_dump_json(exclude_unset=True, warnings=False).encode())


def _openai_parameters(model: str, body: Body) -> dict[str, Any]:
    return _fit(model, to_json({name: body[name] for name in body if name not in ("model", "messages")}))


@lru_cache(maxsize=32)  # a run sends the same parameters with every item
def _fit(model: str, parameters: bytes) -> dict[str, Any]:
    given = from_json(parameters)
    fitted = litellm.utils.get_optional_params(model, custom_llm_provider="openai", drop_params=True, **given)
    return {name: value for name, value in fitted.items() if name not in ("extra_body", "stream")}
