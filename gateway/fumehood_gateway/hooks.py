"""What LiteLLM's proxy calls back. It imports this module by name, once it has loaded."""

from typing import Any

from litellm.integrations.custom_logger import CustomLogger
from litellm.proxy._types import LiteLLM_ObjectPermissionTable, UserAPIKeyAuth
from starlette.requests import Request

from fumehood_gateway.full_lane import FAILURES
from fumehood_gateway.proxy import KEY_IN_SCOPE, SANDBOX
from fumehood_kb.ledger import VirtualKey


async def authenticate(request: Request, api_key: str) -> Any:
    """The gateway has found the key already. This hands its limits to the proxy to enforce."""
    key: VirtualKey = request.scope[KEY_IN_SCOPE]
    rights = key.rights
    return UserAPIKeyAuth(
        api_key=api_key,
        key_alias=key.name,
        rpm_limit=rights.rpm_limit,
        tpm_limit=rights.tpm_limit,
        max_parallel_requests=rights.max_parallel_requests,
        object_permission=LiteLLM_ObjectPermissionTable(
            object_permission_id=key.name,
            mcp_servers=[SANDBOX],
            mcp_tool_permissions=None if rights.tools is None else {SANDBOX: rights.tools},
        ),
    )


class FailureCatcher(CustomLogger):  # type: ignore[misc]
    """The proxy's error body does not say whether the provider got the call. The exception does."""

    async def async_post_call_failure_hook(self, original_exception: Exception, **_: Any) -> None:
        FAILURES.get([]).append(original_exception)


failure_catcher = FailureCatcher()
