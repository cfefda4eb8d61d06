"""What the host hands the agent, and what the agent reports back.

The plan is one line of JSON on the agent's standard input; closing that input asks it to stop.
Each event is one line of JSON on its standard output.
"""

from typing import Annotated, Literal

from pydantic import Field

from fumehood_core.limits import Limits
from fumehood_core.pipeline import Specialist
from fumehood_core.records import Problem, RunSummary, Source, Status
from fumehood_core.shapes import Closed
from fumehood_core.tenants import DEFAULT_TENANT

STILL_ARRIVING = "still_arriving"


class Assignment(Closed):
    """A specialist, with everything that the host resolved for it."""

    name: str
    specialist: Specialist
    model: str
    mock: bool
    key_name: str
    key: str = Field(repr=False)
    recipe: str


class Plan(Closed):
    run_id: str
    input: str
    """The input folder, as the agent sees it; likewise `output`."""
    output: str
    input_label: str
    """The input folder, as the user knows it."""
    not_input: list[str] = []
    """IDs of what lies inside the input folder but belongs to the lab, such as the output."""
    tenant: str = DEFAULT_TENANT
    """Whose corrections apply."""
    assignments: dict[str, Assignment]
    key: str = Field(repr=False)
    """The run's virtual key, which unpacks."""
    parser_recipe: str
    """A digest of the parsers' versions, the limits and `ocr`: what keys extracted text."""
    ocr: bool
    exclude: list[str]
    unpack: bool
    limits: Limits
    items: list[str] = []
    limit: int | None = None
    budget_usd: float | None = None
    concurrency: int | None = None
    """The most model calls at once. None: it adapts."""
    keep_text: bool = False
    texts: str | None = None
    """A folder in which to gather text for the index: see `texts`."""
    text_only: bool = False
    dry_run: bool = False
    refresh: bool = False
    trace: Literal["off", "local", "langfuse"] = "off"
    trace_prompts: bool = False
    role: Literal["alone", "coordinator", "worker"] = "alone"
    """The last two exchange batches and reports: see `errands`."""
    settled_at: float | None = None
    """Under --watch: a file written since this time, or named in `arriving`, is left for the next run."""
    arriving: frozenset[str] = frozenset()


class Finished(Closed):
    id: str
    status: Status
    source: Source | None
    error: Problem | None


class Progress(Closed):
    event: Literal["progress"] = "progress"
    listed: int
    listing: bool
    """True while `listed` may still grow."""
    done: int
    cost_usd: float
    finished: list[Finished]
    """Since the last event. Items that were remembered and are `ok` are only counted."""


class Notice(Closed):
    event: Literal["notice"] = "notice"
    message: str


class Workload(Closed):
    """What a dry run expects one specialist to send."""

    items: int = 0
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Estimate(Closed):
    """The last event of a dry run."""

    event: Literal["estimate"] = "estimate"
    total: int
    remembered: int
    workloads: dict[str, Workload]


class Done(Closed):
    """The last event of a run."""

    event: Literal["done"] = "done"
    summary: RunSummary
    failed: int
    """Errors among the items that this run was asked for."""


class Gathered(Closed):
    """The last event where only text was gathered."""

    event: Literal["gathered"] = "gathered"


class Stopped(Closed):
    """The run could not go on. A `Done` may follow."""

    event: Literal["stopped"] = "stopped"
    message: str


Event = Annotated[Progress | Notice | Estimate | Done | Gathered | Stopped, Field(discriminator="event")]
