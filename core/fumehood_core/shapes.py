"""The base of every type that crosses a boundary."""

from pydantic import BaseModel, ConfigDict


class Closed(BaseModel):
    """Immutable, and refuses keys that it does not declare."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,  # a command pays only for the types that it uses
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )
