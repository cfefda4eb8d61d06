"""The zone's only way to a model."""

from typing import TYPE_CHECKING, Any

import httpx2

from fumehood_assistant.context import Context
from fumehood_assistant.zone import Zone
from fumehood_core.addresses import base_url, socket_path
from fumehood_core.assistant.plan import ModelChoice

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


async def chat_model(context: Context, choice: ModelChoice | None = None, **options: Any) -> "BaseChatModel":
    from langchain_openai import ChatOpenAI

    zone, choice = context.zone, choice or context.zone.plan.model
    return ChatOpenAI(
        model=choice.model,
        api_key=choice.key,
        base_url=f"{base_url(zone.gateway_address)}/v1",
        http_async_client=await zone.part(gateway_client),
        stream_usage=True,
        **options,
    )


async def embed(context: Context, texts: list[str]) -> list[list[float]]:
    zone, choice = context.zone, context.zone.plan.embedding
    client = await zone.part(gateway_client)
    response = await client.post(
        "/v1/embeddings",
        json={"model": choice.model, "input": texts},
        headers={"authorization": f"Bearer {choice.key}"},
    )
    return [row["embedding"] for row in response.raise_for_status().json()["data"]]


async def gateway_client(zone: Zone) -> httpx2.AsyncClient:
    transport = httpx2.AsyncHTTPTransport(uds=socket_path(zone.gateway_address))
    client = httpx2.AsyncClient(base_url=base_url(zone.gateway_address), transport=transport, timeout=600)
    return await zone.enter_async_context(client)
