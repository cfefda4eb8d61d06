"""What the sandbox's processes may touch: their own code, read-only."""

from dataclasses import replace
from functools import cache

from fumehood_core.confinement import Box, code_paths


@cache
def parser_box() -> Box:
    return Box(read=code_paths("fumehood_mcp"))


def parent_box() -> Box:
    return replace(parser_box(), may_fork=True)
