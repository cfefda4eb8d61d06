"""Requests that make a process of the assistant zone a worker of `fumehood serve`."""

from fumehood_core.assistant.channel import Request

INSIDE_PORT = 8000
"""Where a worker and the entrance listen, each in its own container."""
GRACE_SECONDS = 10
"""For requests that are under way when the server is told to stop."""


class Serve(Request[None]):
    """It replies once, when the worker is warm, and ends when the worker has stopped."""

    listen: str
    """`fd:NUMBER` or `ADDRESS:PORT`."""
    requests_per_minute: int
    upload_mib: int


class Stop(Request[None]):
    """Take no new request, and finish those under way."""
