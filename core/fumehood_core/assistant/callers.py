"""Who is asking."""

from fumehood_core.shapes import Closed
from fumehood_core.tenants import DEFAULT_TENANT, plain_name

OPERATOR = "operator"
"""Whoever runs the `fumehood` command. No user may have this name."""
ADMIN = "admin"
DEFAULT_ROLE = "user"


class Caller(Closed):
    """A name is unique within its tenant."""

    name: str
    tenant: str = DEFAULT_TENANT
    role: str = DEFAULT_ROLE


def role_name(typed: str) -> str:
    return plain_name(typed, "role")
