"""A container for each zone, as compose.yaml lays them out."""

from fumehood.runtimes.compose.runtime import ComposeRuntime as open_runtime

__all__ = ["open_runtime"]
