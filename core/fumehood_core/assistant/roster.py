"""assistant/assistants.yaml, as the host has resolved it."""

from fumehood_core.shapes import Closed


class Roster(Closed):
    entry: str
