"""Refuses a caller who has no policy, or a request that would do what a denied tool does."""

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.guard.auditing import audit


async def require_policy(context: Context) -> None:
    try:
        _ = context.policy
    except Refusal as refusal:
        await audit(context, refusal.code)
        raise


async def require_tool(context: Context, name: str) -> None:
    if not context.policy.allows_tool(name):
        await audit(context, "tool_refused", name, reason="policy")
        raise Refusal(403, f"{name}_denied", f"The policy for your role does not allow `{name}`.")
