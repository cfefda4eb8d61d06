"""A caller's redaction."""

from typing import TYPE_CHECKING

from fumehood_assistant.context import Context

if TYPE_CHECKING:
    from fumehood_core.redaction.redactor import Redactor


def redactor(context: Context, *, tagged: bool = True) -> "Redactor | None":
    """None if the policy redacts nothing. Two tenants' placeholders for one value differ."""
    if not context.policy.redact:
        return None
    from fumehood_core.redaction.redactor import Redactor

    secret = f"{context.zone.plan.redaction_secret} {context.caller.tenant}"
    return Redactor(context.policy.redact, secret if tagged else None)


def outgoing(context: Context, text: str) -> str:
    return hider.redact(text) if (hider := redactor(context)) else text
