"""The base of every type that crosses a boundary."""

from pydantic import BaseModel, ConfigDict, field_validator


class Closed(BaseModel):
    """Immutable, and refuses keys that it does not declare."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,  # a command pays only for the types that it uses
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )


class Limiting(Closed):
    """Limits that a person writes. One that was left empty must not mean no limit."""

    @field_validator("*", mode="before")
    @classmethod
    def _is_not_empty(cls, value: object) -> object:
        if value is None:
            raise ValueError("this is empty: give a value, or remove the line")
        return value
