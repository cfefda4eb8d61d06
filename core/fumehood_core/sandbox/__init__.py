"""The sandbox's client, and the messages that it shares with the server."""

from fumehood_core.sandbox.client import Sandbox

__all__ = ["Sandbox"]
