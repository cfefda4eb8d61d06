"""Reads the fields that a pipeline declares out of one item, and checks them against its text."""

from fumehood_agent.reader.reading import estimate, read

__all__ = ["estimate", "read"]
