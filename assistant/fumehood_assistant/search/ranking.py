"""Scores passages for one wording of a query: by its words, by its meaning, or by both."""

import asyncio
from typing import Any, NamedTuple

import numpy as np

from fumehood_assistant.search.lance import AsyncTable, MatchQuery
from fumehood_assistant.search.words import identifiers_in, phrase_of, words_of

DEPTH = 50
"""Candidates from each half, at least."""
WORDS_SHARE = 0.4
EVERY_PARTITION = 10_000
LISTED_UP_TO = 4000
"""A filter that leaves more passages than this is applied to the results: a longer list is slow to plan."""


class Scored(NamedTuple):
    score: float
    passage: int
    text: str


class Ranker(NamedTuple):
    table: AsyncTable
    stored: int
    allowed: np.ndarray
    """The passages that may be found, in order."""
    depth: int

    async def rank(self, text: str | None, vector: np.ndarray | None) -> list[Scored]:
        """Either half may be left out. Scores run from 0 to 1, and compare only within one search."""
        by_words, nearest = await asyncio.gather(self._by_words(text), self._nearest(vector))
        if not (candidates := sorted({*by_words, *nearest})):
            return []
        identifiers, phrase = identifiers_in(text or ""), phrase_of(text or "")
        columns = ["text", "vector", "words"] if identifiers or phrase else ["text", "vector"]
        found = await self.table.take_row_ids(candidates).select(columns).with_row_id().to_arrow()
        passages = found["_rowid"].to_pylist()
        words, meaning = np.array([by_words.get(passage, 0.0) for passage in passages]), np.zeros(len(found))
        if vector is not None:
            vectors = found["vector"].combine_chunks().flatten().to_numpy().reshape(len(found), -1)
            meaning = (vectors @ vector).clip(0)
        share = 0 if text is None else 1 if vector is None else WORDS_SHARE
        scores = share * _spread(words, len(by_words)) + (1 - share) * _spread(meaning, len(nearest))
        if identifiers or phrase:  # to a model, INV-017 and INV-018 mean the same
            exact = np.array(
                [
                    len(identifiers.intersection(each.split())) + bool(phrase and phrase in f" {each} ")
                    for each in found["words"].to_pylist()
                ]
            )
            scores = (scores + exact) / (1 + exact.max())
        scored = zip(scores.tolist(), passages, found["text"].to_pylist(), strict=True)
        related = (words > 0) | (meaning > 1e-6)
        return [Scored(*each) for each, is_related in zip(scored, related, strict=True) if is_related]

    async def _by_words(self, text: str | None) -> dict[int, float]:
        if not (words := words_of(text or "").strip()):
            return {}
        match = MatchQuery(words, "words")  # type: ignore[call-arg]  # the rest have defaults
        return await self._best(self.table.query().nearest_to_text(match), "_score")

    async def _nearest(self, vector: np.ndarray | None) -> dict[int, float]:
        if vector is None:
            return {}
        query = self.table.query().nearest_to(vector).distance_type("dot").nprobes(EVERY_PARTITION)
        return await self._best(query, "_distance")

    async def _best(self, query: Any, measure: str) -> dict[int, float]:
        query, limit = query.select([measure]).with_row_id(), self.depth
        if len(self.allowed) < self.stored and len(self.allowed) <= LISTED_UP_TO:
            query = query.where(f"_rowid in ({', '.join(map(str, self.allowed.tolist()))})")
        elif len(self.allowed) < self.stored:
            limit *= 4 * self.stored // len(self.allowed)
        while True:
            found = await query.limit(limit).to_arrow()
            passages = found["_rowid"].to_numpy().astype(np.int64)
            nearest = self.allowed.take(np.searchsorted(self.allowed, passages), mode="clip")
            kept = np.flatnonzero(nearest == passages)[: self.depth]
            if len(kept) == self.depth or len(found) < limit:
                return dict(zip(passages[kept].tolist(), found[measure].take(kept).to_pylist(), strict=True))
            limit *= 16


def _spread(scores: np.ndarray, listed: int) -> np.ndarray:
    """The best becomes 1. In a full list, the last becomes 0, as all that the list leaves out are."""
    floor = np.sort(scores)[-listed] if listed >= DEPTH else 0
    spread: np.ndarray = (scores - floor).clip(0) / max(scores.max() - floor, 1e-9)
    return spread
