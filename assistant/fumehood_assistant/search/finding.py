"""Finds the passages that a caller may see. Nothing here is redacted."""

import asyncio
from functools import partial

import numpy as np
import pyarrow.compute as pc

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.search.catalog import readable
from fumehood_assistant.search.filtering import matching
from fumehood_assistant.search.ranking import DEPTH, Ranker, Scored
from fumehood_assistant.search.refining import RERANKED, reranked, rewordings
from fumehood_assistant.search.snapshot import Snapshot, reading
from fumehood_assistant.search.vectors import unit_vectors
from fumehood_core.assistant.searching import Hit, Query


async def search(context: Context, query: Query) -> list[Hit]:
    if not (text := query.text.replace("\0", " ").strip()):
        raise Refusal(400, "empty_query", "The query is empty. Say what to look for.")
    wordings = [text]
    if query.rewrite:
        await reading(context, partial(_scope, context, query))  # a search that is refused costs nothing
        wordings += await rewordings(context, text)
    hits = await reading(context, partial(_find, context, query, wordings))
    return (await reranked(context, text, hits) if query.rerank else hits)[: query.limit]


async def _scope(context: Context, query: Query, snapshot: Snapshot) -> np.ndarray:
    """For each row, whether the search covers it."""
    model = context.zone.plan.embedding
    if query.by != "words" and snapshot.state.identity != model.identity:
        raise Refusal(
            409,
            "index_model",
            f"The index was made with another embedding model (then named {snapshot.state.model}) than "
            f"{model.model} is now. Set EMBEDDING_MODEL back, or embed again with `fumehood index`.",
        )
    covered = pc.and_(readable(context, snapshot.rows), matching(snapshot.rows, query.where))
    rows: np.ndarray = covered.to_numpy(zero_copy_only=False)
    return rows


async def _find(context: Context, query: Query, wordings: list[str], snapshot: Snapshot) -> list[Hit]:
    rows, places = await _scope(context, query, snapshot), await snapshot.places()
    if not places.passages or not len(allowed := places.passages_in(rows)):
        return []
    limit = max(query.limit, RERANKED if query.rerank else 0)
    ranker = Ranker(places.passages, places.stored, allowed, max(limit, DEPTH))
    vectors = None if query.by == "words" else await unit_vectors(context, wordings, places.dimensions)
    rankings = await asyncio.gather(
        *(
            ranker.rank(None if query.by == "meaning" else text, None if vectors is None else vectors[number])
            for number, text in enumerate(wordings)
        )
    )
    hits = []
    for score, passage, text in _merged(rankings)[:limit]:
        (item_id, page), *others = places.holders(passage, rows)
        hits.append(
            Hit(id=item_id, page=page, text=text, score=score, also_in=[other for other, _ in others])
        )
    return hits


def _merged(rankings: list[list[Scored]]) -> list[Scored]:
    """The user's own wording comes first, and counts twice."""
    weights, merged = [2, *[1] * (len(rankings) - 1)], dict[int, Scored]()
    for weight, ranking in zip(weights, rankings, strict=True):
        for each in ranking:
            before = merged[each.passage].score if each.passage in merged else 0
            merged[each.passage] = each._replace(score=round(before + each.score * weight / sum(weights), 6))
    return sorted(merged.values(), key=lambda each: (-each.score, each.text))
