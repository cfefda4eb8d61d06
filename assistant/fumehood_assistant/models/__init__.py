"""The zone's only way to a model. Whatever passes is redacted as the caller's policy says, and traced."""

from typing import TYPE_CHECKING, Any

from fumehood_assistant.context import Context
from fumehood_assistant.models.embedding import embed_array
from fumehood_assistant.models.exchange import Message, reply_to
from fumehood_assistant.models.gateway import gateway_client
from fumehood_core.assistant.plan import ModelChoice

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

__all__ = ["chat_model", "complete", "embed_array", "gateway_client"]


async def complete(
    context: Context, messages: list[Message], choice: ModelChoice | None = None, **options: Any
) -> str:
    """One call, without loading LangChain. `options` go into the request."""
    reply = await reply_to(context, choice or context.zone.plan.model, {"messages": messages, **options})
    return reply.text


async def chat_model(context: Context, choice: ModelChoice | None = None, **options: Any) -> "BaseChatModel":
    """Those `options` that are not LangChain's own go into each request."""
    from fumehood_assistant.models.for_langchain import GatewayChat

    own = {name: options.pop(name) for name in GatewayChat.model_fields.keys() & options.keys()}
    return GatewayChat(context=context, choice=choice or context.zone.plan.model, request=options, **own)
