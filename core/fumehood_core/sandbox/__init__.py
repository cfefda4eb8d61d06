"""The sandbox's client."""

from fumehood_core.sandbox.client import Sandbox

__all__ = ["Sandbox"]
