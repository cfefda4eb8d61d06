"""What a caller may send."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from fumehood_assistant.memory.rows import storable
from fumehood_core.redaction.strings import map_strings
from fumehood_core.shapes import Closed


def storable_json(value: Any) -> Any:
    """JSON can spell NUL and half a surrogate pair. Postgres and UTF-8 cannot."""
    return map_strings(value, storable)


Storable = BeforeValidator(storable_json)


class Say(Closed):
    message: str = Field(min_length=1)
    thread_id: str | None = Field(None, description="Leave it out to begin a thread.")
    assistant: str | None = Field(None, description="As `@name` at the start of the message.")

    model_config = {"json_schema_extra": {"examples": [{"message": "What is on the menu?"}]}}


class InThread(Closed):
    thread_id: str


class Decide(InThread):
    decisions: dict[str, Annotated[bool, Field(strict=True)]] = Field(
        description="By the approval's ID: true runs the call, and false refuses it."
    )
