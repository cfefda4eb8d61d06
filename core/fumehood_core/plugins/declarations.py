"""What a kind and a sandbox tool declare."""

import re
from collections.abc import Callable
from typing import Any, Literal

from pydantic import Field, field_validator

from fumehood_core.shapes import Closed

Parser = Callable[..., Any] | str
"""A function of a `Source`, or `module:function`. Only the child that holds a file ever imports it."""


class FileKind(Closed):
    read: Parser | None = None
    """Gives the pages of text. If it is missing or gives None, the refined kind's parser reads the file."""
    refines: Literal["text", "binary"] | None = None
    """The kind that these files have without the plugin. Only our own kinds refine none."""
    signature: bytes | None = None
    """A regular expression for the start of the file."""
    media_type: str = Field("application/octet-stream", pattern=r"^[\w.+-]+/[\w.+-]+$")

    @field_validator("signature")
    @classmethod
    def _compiles(cls, signature: bytes) -> bytes:
        try:
            re.compile(signature)
        except re.error as error:
            raise ValueError(f"it is no regular expression: {error}") from error
        return signature


class SandboxTool(Closed):
    kind: str
    """What it measures. A tool for `binary` takes any file."""
    measure: Parser
    result: Any
    """By name: `int`, `float`, `bool` or a list of options. Our own tools give a `Measurement` class."""
    description: str | None = None
