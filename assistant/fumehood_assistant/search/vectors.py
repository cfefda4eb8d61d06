"""Embeds texts as vectors of length one, whose dot product is then their cosine."""

import numpy as np

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.models import embed_array

SHORTEST_CUT = 100


async def unit_vectors(context: Context, texts: list[str], dimensions: int | None) -> np.ndarray:
    """`dimensions` are those of the index, once it has any."""
    vectors, model = await _fitted(context, texts), context.zone.plan.embedding.model
    vectors = np.pad(vectors, [(0, 0), (0, -vectors.shape[1] % 8)])  # the quantiser takes eight at a time
    if dimensions not in (None, vectors.shape[1]):
        raise Refusal(
            409,
            "index_model",
            f"{model} now gives vectors of another length than the index has. "
            "Make it again: `fumehood index --rebuild`.",
        )
    unit: np.ndarray = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return unit


async def _fitted(context: Context, texts: list[str]) -> np.ndarray:
    """One passage that is too long for the model must not stop the index: its beginning stands for it."""
    try:
        return await embed_array(context, texts)
    except Refusal as refusal:
        if refusal.code != "prompt_too_long" or (len(texts) == 1 and len(texts[0]) < SHORTEST_CUT):
            raise
    half = len(texts) // 2
    parts = [texts[:half], texts[half:]] if half else [[texts[0][: len(texts[0]) // 2]]]
    return np.concatenate([await _fitted(context, part) for part in parts])
