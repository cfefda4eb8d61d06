"""What passes between a distributed run and its workers. Each is one line of JSON.

The run's agent asks its host to have a `Batch` done, and is handed the `Report` on its standard input.
A worker's agent is handed the `Batch`, and sends the `Report`. Neither agent touches the queue.
"""

from typing import Literal

from fumehood_core.kinds import Kind
from fumehood_core.records import Answer
from fumehood_core.shapes import Closed
from fumehood_core.spans import Span

BATCHES_IN_HAND = 8
"""A worker holds this many, so that the slowest item of one does not leave its model idle."""


class Errand(Closed):
    """One file for a worker to take through its specialists."""

    id: str
    fingerprint: tuple[int, str, Kind, str]
    trace_id: str
    span_id: str


class Batch(Closed):
    event: Literal["batch"] = "batch"
    number: int
    errands: list[Errand]


class Consulted(Closed):
    answer: Answer
    paid: bool
    """By this run, though perhaps on a worker that was lost before it could say so."""


class Report(Closed):
    event: Literal["report"] = "report"
    number: int
    answers: list[dict[str, Consulted]] = []
    """For each errand, by specialist."""
    spans: list[Span] = []
    stopped: str | None = None
    """Why the run cannot go on."""


def batch_size(concurrency: int | None) -> int:
    """A worker then holds twice what it can work on, and leaves the rest to others."""
    return -(-2 * concurrency // BATCHES_IN_HAND) if concurrency else 32
