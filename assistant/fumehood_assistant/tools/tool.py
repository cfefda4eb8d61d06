"""What a tool declares. The defaults are the cautious ones."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel

if TYPE_CHECKING:
    from fumehood_assistant.context import Context


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel] | dict[str, Any]
    """A model, of which `run` gets an instance; or a JSON schema, and then `run` gets a dict."""
    run: Callable[["Context", Any], Awaitable[str]]
    effect: Literal["reads", "acts"] = "acts"
    """`acts`: it reaches outside or changes something lasting, so after untrusted content it waits."""
    trusted_result: bool = False
    """True only if no file, page or name of a file can put words in the result."""
