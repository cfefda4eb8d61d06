"""Turns texts into vectors."""

import asyncio
import base64
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json

from fumehood_assistant import tracing
from fumehood_assistant.context import Context
from fumehood_assistant.guard.redacting import redactor
from fumehood_assistant.models.gateway import broken_reply, post
from fumehood_core import replies, wiring

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

BATCH_TEXTS = 64
BATCHES_AT_ONCE = 4
PATIENCE_SECONDS = 120


async def embed_array(context: Context, texts: Sequence[str]) -> "NDArray[float32]":
    """A row for each text. A placeholder gives only its kind, as its tag would be noise to the model."""
    import numpy

    hider, turns = redactor(context, tagged=False), asyncio.Semaphore(BATCHES_AT_ONCE)

    async def embed_batch(batch: Sequence[str]) -> list[Any]:
        async with turns:
            return await _call(context, [(hider.redact(text) if hider else text) or " " for text in batch])

    starts = range(0, len(texts), BATCH_TEXTS)
    calls = [asyncio.ensure_future(embed_batch(texts[start : start + BATCH_TEXTS])) for start in starts]
    try:
        rows = [row for batch in await asyncio.gather(*calls) for row in batch]
        # Some servers ignore the request for base64.
        vectors = numpy.array(
            [numpy.frombuffer(base64.b64decode(row), "<f4") if isinstance(row, str) else row for row in rows],
            numpy.float32,
        )
        if rows and not (vectors.ndim == 2 and vectors.size and numpy.isfinite(vectors).all()):
            raise ValueError("not vectors")
    except (ValueError, LookupError, TypeError) as error:
        raise broken_reply(context.zone.plan.embedding) from error
    finally:
        for call in calls:
            call.cancel()
    return vectors


async def _call(context: Context, texts: list[str]) -> list[Any]:
    choice, request = context.zone.plan.embedding, {"input": texts, "encoding_format": "base64"}
    with await tracing.span(context, "embed", "generation", model=choice.model, texts=len(texts)) as span:
        async with post(context, choice, "/v1/embeddings", request, PATIENCE_SECONDS) as response:
            reply = from_json(await response.read())
        usage = replies.usage_of(reply, float(response.headers.get(wiring.COST_HEADER, 0)))
        span.attributes |= {"input_tokens": usage.input_tokens, "cost_usd": usage.cost_usd}
    if len(reply["data"]) != len(texts):
        raise ValueError("not one vector for each text")
    return [row["embedding"] for row in sorted(reply["data"], key=lambda row: row.get("index") or 0)]
