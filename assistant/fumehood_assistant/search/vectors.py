"""Embeds texts as vectors of length one, whose dot product is then their cosine."""

import numpy as np

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.models import embed


async def unit_vectors(context: Context, texts: list[str], dimensions: int | None) -> np.ndarray:
    """`dimensions` are those of the index, once it has any."""
    given, model = await embed(context, texts), context.zone.plan.embedding.model
    is_even = len(given) == len(texts) and len({len(vector) for vector in given}) == 1
    if not is_even or not np.isfinite(vectors := np.array(given, np.float32)).all() or not vectors.size:
        raise Refusal(502, "bad_embedding", f"{model} did not give one vector a text. Is it for embedding?")
    if dimensions not in (None, vectors.shape[1]):
        raise Refusal(
            409,
            "index_model",
            f"{model} now gives {vectors.shape[1]} dimensions, and the index has {dimensions}. "
            "Make it again: `fumehood index --rebuild`.",
        )
    unit: np.ndarray = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return unit
