"""Ranks memories by meaning. A user has few enough for every one to be compared."""

import numpy as np

from fumehood_assistant.context import Context
from fumehood_assistant.memory import rows
from fumehood_assistant.models import embed
from fumehood_core.assistant.remembering import Recollection

_UNRELATED = 0.1
"""A cosine. It is low, because what counts as near differs between models."""
_TEXTS_AT_ONCE = 64


async def nearest(
    context: Context, text: str, memories: list[Recollection], limit: int
) -> list[Recollection]:
    """Memories that this embedding model has not seen travel in the same call as `text`."""
    embedder = context.zone.plan.embedding.identity
    vectors = await rows.read_vectors(context, embedder)

    async def embed_with(some: list[Recollection], *texts: str) -> list[bytes]:
        made = [_unit(vector) for vector in await embed(context, [*(memory.text for memory in some), *texts])]
        if fresh := {memory.id: vector for memory, vector in zip(some, made, strict=False)}:
            await rows.save_vectors(context, embedder, fresh)
            vectors.update(fresh)
        return made[len(some) :]

    unseen = [memory for memory in memories if memory.id not in vectors]
    [wanted] = await embed_with(unseen[: _TEXTS_AT_ONCE - 1], rows.storable(text)[: rows.LONGEST_TEXT])
    # Another length means that the model behind the same name has changed.
    stale = [memory for memory in memories if len(vectors.get(memory.id, b"")) != len(wanted)]
    for start in range(0, len(stale), _TEXTS_AT_ONCE):
        await embed_with(stale[start : start + _TEXTS_AT_ONCE])

    matrix = np.frombuffer(b"".join(vectors[memory.id] for memory in memories), "<f4")
    cosines = matrix.reshape(len(memories), -1) @ np.frombuffer(wanted, "<f4")
    best = np.argsort(-cosines, kind="stable")[:limit]
    return [memories[place] for place in best if cosines[place] > _UNRELATED]


def _unit(vector: list[float]) -> bytes:
    array = np.asarray(vector, "<f4")
    return (array / (np.linalg.norm(array) or 1)).astype("<f4").tobytes()
