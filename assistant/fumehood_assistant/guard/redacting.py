"""A caller's redaction."""

from typing import TYPE_CHECKING, TypeVar

from fumehood_assistant.context import Context

if TYPE_CHECKING:
    from fumehood_core.redaction.redactor import Redactor

Cell = TypeVar("Cell")


def redactor(context: Context, *, tagged: bool = True) -> "Redactor | None":
    """None if the policy redacts nothing. Two tenants' placeholders for one value differ."""
    if not context.policy.redact:
        return None
    from fumehood_core.redaction.redactor import Redactor

    secret = f"{context.zone.plan.redaction_secret} {context.caller.tenant}"
    return Redactor(context.policy.redact, secret if tagged else None)


def outgoing(context: Context, text: str) -> str:
    return hider.redact(text) if (hider := redactor(context)) else text


def outgoing_cell(context: Context, column: str, value: Cell) -> Cell | str:
    """A column's name, such as `phone`, may be all that tells what its numbers are.

    A value that `outgoing` finds unaided is left to it, so that a tool can still be given that value.
    """
    hider, text = redactor(context), str(value)
    if not hider or not isinstance(value, str | int) or hider.redact(text) != text:
        return value
    label = f"{column.rstrip(')')}: "
    hidden = hider.redact(label + text).removeprefix(label)
    return value if hidden == text else hidden
