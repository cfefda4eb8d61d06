"""Requests to build and search the index."""

from pydantic import Field

from fumehood_core.assistant.conditions import Condition
from fumehood_core.shapes import Closed


class Query(Closed):
    text: str = Field(min_length=1, max_length=2000)
    limit: int = Field(10, ge=1, le=100)
    where: list[Condition] = []
    rewrite: bool = False
    rerank: bool = False


class Hit(Closed):
    id: str
    page: int | None
    text: str
    score: float
    also_in: list[str] = []
    """Other items that hold the same passage."""
