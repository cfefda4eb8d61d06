"""A `deny` that misspells an outside tool. Only the server's listing can show that."""

import difflib
import sys
from collections.abc import Sequence
from functools import cache

from fumehood_core.assistant.policies import Policy, matches


def meant_to_be_denied(policy: Policy, server: str, listed: Sequence[str]) -> set[str]:
    """For each name that matches no tool, the tool that it most resembles, unless an `allow` names that."""
    prefix = f"{server.lower()}-"
    by_half = {name.lower().removeprefix(prefix): name for name in listed}
    meant = set()
    for pattern in (pattern for level in policy.tools for pattern in level.deny):
        if pattern.startswith(prefix) and not any(matches(name, [pattern]) for name in listed):
            for half in difflib.get_close_matches(pattern.removeprefix(prefix), by_half, 1, 0.75):
                if not policy.names_tool(by_half[half]):
                    meant.add(by_half[half])
                    _log_once(pattern, by_half[half])
    return meant


@cache
def _log_once(pattern: str, tool: str) -> None:
    print(f"A policy denies {pattern!r}, which is no tool. It is taken to mean {tool!r}.", file=sys.stderr)
