"""Finds our entry points among the installed packages, without importing any of them."""

import os
import re
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from fumehood_core.errors import SetupError

KINDS = "fumehood.kinds"
SANDBOX_TOOLS = "fumehood.sandbox_tools"
ASSISTANT_TOOLS = "fumehood.assistant_tools"

NAME = r"[a-z][a-z0-9_]{0,47}"
"""Of a kind or a tool. The gateway puts a `-` between a server's name and its tool's."""
OURS = "fumehood"


class Entry(NamedTuple):
    group: str
    name: str
    target: str
    """`module:attribute`."""
    metadata: Path
    """The package's `.dist-info` folder."""

    @property
    def package(self) -> str:
        """Its name and version."""
        return self.metadata.stem.replace("-", " ").replace("_", "-")

    @property
    def is_ours(self) -> bool:
        return self.metadata.name.partition("-")[0] == OURS

    @property
    def module(self) -> str:
        return self.target.partition(":")[0]

    def code(self) -> list[Path]:
        """Its top-level module or package, wherever an editable install has left that."""
        spec = find_spec(self.module.partition(".")[0]) if self.module[:1].isalpha() else None
        places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
        return [Path(place) for place in places if place]

    def fault(self, cause: str) -> SetupError:
        return SetupError(
            f"The package {self.package} registers {self.name!r} in {self.group}, but {cause}. "
            "Mend the package, or uninstall it."
        )


@cache
def all_entries() -> tuple[Entry, ...]:
    # Every run does this twice, and importlib.metadata takes many times as long.
    packages: dict[str, str] = {}
    for folder in sys.path:
        with suppress(OSError):
            for name in os.listdir(folder):
                if name.endswith(".dist-info"):
                    packages.setdefault(name.partition("-")[0], os.path.join(folder, name))
    entries = (entry for _, metadata in sorted(packages.items()) for entry in _entries_in(metadata))
    return tuple(sorted(entries, key=lambda entry: not entry.is_ours))


def plugin_entries() -> list[Entry]:
    return [entry for entry in all_entries() if not entry.is_ours]


@cache
def registered(group: str) -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for entry in all_entries():
        if entry.group != group:
            continue
        if not re.fullmatch(NAME, entry.name):
            raise entry.fault("a name is up to 48 small letters, digits and `_`, and begins with a letter")
        if not re.fullmatch(r"\w+(\.\w+)*:\w+", entry.target):
            raise entry.fault(f"{entry.target!r} is not of the form module:NAME")
        if (first := found.setdefault(entry.name, entry)) is not entry:
            raise entry.fault(f"{first.package} has that name already")
    if not any(entry.is_ours for entry in found.values()):
        raise SetupError(f"fumehood's own {group} are not registered. Install it again: `make install`.")
    return found


def _entries_in(metadata: str) -> list[Entry]:
    try:
        with open(f"{metadata}/entry_points.txt", "rb") as file:
            listing = file.read()
    except OSError:
        return []
    entries, group = [], ""
    for line in listing.decode().splitlines() if b"[fumehood." in listing else ():
        name, equals, target = (part.strip() for part in line.partition("="))
        if name.startswith("["):
            group = name.strip("[]")
        elif equals and group in (KINDS, SANDBOX_TOOLS, ASSISTANT_TOOLS):
            entries.append(Entry(group, name, target, Path(metadata)))
    return entries
