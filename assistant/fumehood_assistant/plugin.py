"""All that a plugin's assistant tool needs to import. See docs/plugins.md."""

from fumehood_assistant.context import Context
from fumehood_assistant.tools.tool import Tool

__all__ = ["Context", "Tool"]
