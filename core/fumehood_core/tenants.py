"""A tenant has its own input, output and index. Its name is also a folder's."""

import re

from fumehood_core.errors import SetupError

DEFAULT_TENANT = "default"
TENANT_SETTING = "FUMEHOOD_TENANT"


def tenant_name(typed: str) -> str:
    return plain_name(typed, "tenant")


def plain_name(typed: str, of: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,62}", name := typed.strip().lower()):
        raise SetupError(f"{typed!r} cannot name a {of}. Use up to 63 of a-z, 0-9, `-` and `_`.")
    return name
