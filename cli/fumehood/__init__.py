"""The host side: commands, runtimes and the Python API.

>>> records = fumehood.run("invoices", extract="vendor, total:number")
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fumehood.api import Record, SetupError, run

__all__ = ["Record", "SetupError", "run"]


def __getattr__(name: str) -> Any:
    """Imports the API on first use, since every command imports this package."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from fumehood import api

    return getattr(api, name)
