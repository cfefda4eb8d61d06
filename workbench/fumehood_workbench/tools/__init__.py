"""Each tool takes the bench and its arguments, which the host has validated, and prints its result."""

import os
import pkgutil
import sys
from contextlib import redirect_stdout
from typing import Any

from fumehood_workbench.bench import Bench, Refusal

_MODULES = {
    "read_file": "texts",
    "search_files": "texts",
    "edit_file": "texts",
    "diff_files": "texts",
    "shell": "programs",
    "python": "programs",
    "system_facts": "programs",
    "archive": "archives",
    "git_history": "history",
    "convert_image": "images",
}
RUN_PROGRAMS = ("shell", "python", "git_history")
"""The others cannot start a process, even once a file has taken over their parser."""


def use(bench: Bench, tool: str, arguments: dict[str, Any], quiet: bool) -> int:
    """Returns an exit code."""
    try:
        with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere if quiet else sys.stdout):
            pkgutil.resolve_name(f"{__name__}.{_MODULES[tool]}:{tool}")(bench, **arguments)
    except Refusal as refusal:
        print(refusal)
    except Exception as error:
        print(f"{tool} failed on this input ({type(error).__name__}: {str(error)[:300]}).")
    else:
        return 0
    return 1
