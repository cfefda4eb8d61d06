"""Ranks memories by meaning. A user has few enough for every one to be compared."""

import numpy as np

from fumehood_assistant.context import Context
from fumehood_assistant.memory import rows
from fumehood_assistant.models import embed_array
from fumehood_core.assistant.remembering import Recollection
from fumehood_core.strings import storable

_UNRELATED = 0.1
"""A cosine. It is low, because what counts as near differs between models."""


async def nearest(context: Context, text: str, memories: list[Recollection]) -> list[Recollection]:
    """The nearest first. Those that this embedding model has not seen travel in the same call as `text`."""
    embedder, asked = context.zone.plan.embedding.identity, storable(text)[: rows.LONGEST_TEXT]
    vectors = await rows.read_vectors(context, embedder)

    async def embed_with(stale: list[Recollection]) -> bytes:
        made = await embed_array(context, [asked, *(memory.text for memory in stale)])
        units = made / np.linalg.norm(made, axis=1, keepdims=True).clip(1e-30)
        wanted, *others = (unit.astype("<f4").tobytes() for unit in units)
        if fresh := {memory.id: vector for memory, vector in zip(stale, others, strict=True)}:
            await rows.save_vectors(context, embedder, fresh)
            vectors.update(fresh)
        return bytes(wanted)

    wanted = await embed_with([memory for memory in memories if memory.id not in vectors])
    # Another length means that the model behind the same name has changed.
    if misfits := [memory for memory in memories if len(vectors[memory.id]) != len(wanted)]:
        await embed_with(misfits)
    matrix = np.frombuffer(b"".join(vectors[memory.id] for memory in memories), "<f4")
    cosines = matrix.reshape(len(memories), -1) @ np.frombuffer(wanted, "<f4")
    best = np.argsort(-cosines, kind="stable")
    return [memories[place] for place in best if cosines[place] > _UNRELATED]
