"""Adds up checks."""

from collections import defaultdict
from collections.abc import Iterable

from fumehood_core.evaluation import ItemVerdict, Score
from fumehood_eval.fields import field_of


def field_scores(items: Iterable[ItemVerdict]) -> dict[str, Score]:
    scores: dict[str, Score] = defaultdict(Score)
    for item in items:
        for check in item.fields:
            score = scores[field_of(check.name)]
            score.right += check.passed
            score.total += 1
    return dict(scores)


def accuracy(scores: dict[str, Score]) -> float | None:
    return Score(
        sum(score.right for score in scores.values()), sum(score.total for score in scores.values())
    ).share
