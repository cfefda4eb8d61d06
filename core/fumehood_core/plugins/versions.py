"""Keys what a plugin had a hand in by that plugin's version, and leaves every other key as it was."""

import hashlib
from collections.abc import Iterable
from functools import cache

from fumehood_core.plugins.entries import Entry

_MARK = "+"


def with_plugins(recipe: str, entries: Iterable[Entry]) -> str:
    return _MARK.join([recipe, *sorted({_version(entry) for entry in entries if not entry.is_ours})])


def without_plugins(recipe: str) -> str:
    return recipe.partition(_MARK)[0]


@cache
def _version(entry: Entry) -> str:
    """Its source counts too, since an editable install changes under one version number."""
    digest = hashlib.sha256(entry.package.encode())
    for place in entry.code():
        for file in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
