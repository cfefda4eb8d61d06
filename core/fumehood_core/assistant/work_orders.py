"""What the host and a workbench agree on. It needs no Pydantic, which would double a call's time."""

from typing import Any, NamedTuple

MIB = 1 << 20

# In the folder of one call.
ORDER = "order.json"
COPIES = "files"
TEMPORARY = "tmp"
PRODUCT = "product"
"""The one file that a tool makes, if it makes one."""


class Limits(NamedTuple):
    """Of one call."""

    seconds: float = 30
    memory_mib: int = 1024
    processes: int = 64
    """Threads count too."""
    file_mib: int = 256
    disk_mib: int = 512
    """With the copies."""
    files: int = 20_000
    output_bytes: int = 32_000
    copied_mib: int = 256
    copied_files: int = 10_000
    megapixels: int = 64


class Order(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    limits: Limits = Limits()
    quiet: bool = False
    """Only the product is wanted."""
