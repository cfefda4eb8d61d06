"""Embeds texts as vectors of length one, whose dot product is then their cosine."""

import numpy as np

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.models import embed_array


async def unit_vectors(context: Context, texts: list[str], dimensions: int | None) -> np.ndarray:
    """`dimensions` are those of the index, once it has any."""
    vectors, model = await embed_array(context, texts), context.zone.plan.embedding.model
    if dimensions not in (None, vectors.shape[1]):
        raise Refusal(
            409,
            "index_model",
            f"{model} now gives {vectors.shape[1]} dimensions, and the index has {dimensions}. "
            "Make it again: `fumehood index --rebuild`.",
        )
    unit: np.ndarray = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return unit
