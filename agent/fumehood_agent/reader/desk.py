"""All that a reader can reach while it works on one item."""

from dataclasses import dataclass
from typing import Any, Protocol

from fumehood_core.parsed import Picture


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    cut_off: bool = False
    """The model ran into its cap on output tokens."""


class Desk(Protocol):
    async def ask(self, messages: list[dict[str, Any]], response_format: dict[str, Any]) -> Reply:
        """One model call, with its retries. Raises PromptTooLong, or another ItemError."""

    async def pictures(self, pages: list[int] | None) -> list[Picture]:
        """Those pages, or with None the whole item, as the sandbox re-encodes them."""

    async def recall_part(self, name: str) -> bytes | None:
        """What this or an earlier run kept for these bytes and this recipe."""

    async def remember_part(self, name: str, value: bytes) -> None: ...
