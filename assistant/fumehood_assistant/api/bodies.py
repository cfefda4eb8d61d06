"""What a caller may send."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, model_validator

from fumehood_core.shapes import Closed
from fumehood_core.strings import map_strings, storable


class Body(Closed):
    # FastAPI builds these at once in any case, and warns if one is deferred.
    model_config = ConfigDict(defer_build=False)

    @model_validator(mode="before")
    @classmethod
    def _storable(cls, sent: Any) -> Any:
        """JSON can spell NUL and half a surrogate pair. Postgres and UTF-8 cannot."""
        return map_strings(sent, storable)


class Say(Body):
    message: str = Field(min_length=1)
    thread_id: str | None = Field(None, description="Leave it out to begin a thread.")
    assistant: str | None = Field(None, description="As `@name` at the start of the message.")

    model_config = ConfigDict(json_schema_extra={"examples": [{"message": "What is on the menu?"}]})


class InThread(Body):
    thread_id: str


class Decide(InThread):
    decisions: dict[str, Annotated[bool, Field(strict=True)]] = Field(
        description="By the approval's ID: true runs the call, and false refuses it."
    )
