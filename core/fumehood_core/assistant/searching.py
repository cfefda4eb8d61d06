"""Requests to build and search the index."""

from typing import Literal

from pydantic import Field

from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.channel import Request
from fumehood_core.assistant.conditions import Condition
from fumehood_core.fields import FieldType
from fumehood_core.parsed import Page
from fumehood_core.shapes import Closed

PASSAGES_VERSION = 2
"""Raise this with any change that cuts some text differently. Passages that stay the same are not repaid."""
INDEX_STATE = "state.json"
"""A tenant's folder holds an index once it has this file."""
NO_INDEX = "There is no index yet. Make one with `fumehood index`."
LONGEST_QUERY = 2000
MOST_HITS = 100


class Query(Closed):
    text: str = Field(min_length=1, max_length=LONGEST_QUERY)
    limit: int = Field(10, ge=1, le=MOST_HITS)
    where: list[Condition] = Field([], max_length=50)
    by: Literal["both", "words", "meaning"] = "both"
    rewrite: bool = False
    rerank: bool = False


class Hit(Closed):
    id: str
    page: int | None
    text: str
    score: float
    also_in: list[str] = []
    """Other items that hold the same passage."""


class Search(Request[list[Hit]]):
    caller: Caller
    query: Query


class ReadPages(Request[list[Page]]):
    caller: Caller
    id: str


class Tally(Closed):
    """The work so far. The last reply has the totals."""

    passages: int = 0
    embedded: int = 0
    removed: int = 0
    replaced_model: str | None = None


class Update(Request[Tally]):
    """Makes the tenant's index match the folder `texts`: see `fumehood_core.texts`."""

    caller: Caller
    texts: str
    recipe: str
    """Text that was cut under another recipe is cut again."""
    declared: dict[str, FieldType] = {}
    rebuild: bool = False
