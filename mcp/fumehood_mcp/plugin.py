"""All that a plugin's kind or sandbox tool needs to import. See docs/plugins.md."""

from fumehood_core.parsed import Page
from fumehood_core.plugins.declarations import FileKind, SandboxTool
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.task import Refusal

__all__ = ["FileKind", "Page", "Refusal", "SandboxTool", "Source"]
