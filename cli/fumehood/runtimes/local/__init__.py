"""The local runtime: plain processes under one supervisor, confined by the kernel."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fumehood.runtimes.base import Runtime
    from fumehood.settings import Settings


def open_runtime(settings: "Settings") -> "Runtime":
    from fumehood.runtimes.local.runtime import LocalRuntime  # the supervisor imports this package too

    return LocalRuntime(settings)
