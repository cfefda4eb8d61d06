"""The kinds of item, and the sandbox tools that handle them."""

from typing import Annotated

from pydantic import Field

from fumehood_core.plugins.entries import NAME

KINDS = ("text", "image", "pdf", "document", "table", "email", "archive", "binary")
"""Our own, for editors to suggest. `plugins.catalogue` has all that are installed."""
Kind = Annotated[str, Field(pattern=f"^{NAME}$", examples=list(KINDS))]
"""Open, so that a record outlives the plugin that gave it its kind."""

KINDS_WITH_MEMBERS: tuple[Kind, ...] = ("email", "archive")

SANDBOX_SERVER = "sandbox"
"""The sandbox's name at the gateway, which lists its tools as `sandbox-<tool>`."""

EXTRACT_TOOL = "extract_text"
RENDER_TOOL = "render_pages"
UNPACK_TOOL = "unpack"
