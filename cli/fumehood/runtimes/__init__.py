"""Two ways to run the same programs: plain processes, or a container per zone."""

import importlib

from fumehood.runtimes.base import Runtime
from fumehood.settings import Settings


def open_runtime(settings: Settings) -> Runtime:
    """Each runtime is the module of its name, and defines `open_runtime` too. Opening starts nothing."""
    runtime: Runtime = importlib.import_module(f"{__name__}.{settings.runtime}").open_runtime(settings)
    return runtime
