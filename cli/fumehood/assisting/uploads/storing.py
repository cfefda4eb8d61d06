"""Gives an upload a safe name of its own in a tenant's input."""

import itertools
import os
import re
import unicodedata
from pathlib import Path

from fumehood.lab import UPLOADS
from fumehood.locks import locked
from fumehood_core.errors import SetupError
from fumehood_core.folders import Folder

STEM_BYTES, ENDING_BYTES = 150, 20
QUOTA_MIB = 2048
LEAST_BYTES = 64 << 10
"""What even an empty file counts for: it has a record, and a place in the index."""


class OverQuota(SetupError):
    pass


def folder_of(user: str) -> str:
    """One user's names then tell nothing of another's."""
    return f"{UPLOADS}/{user}"


def safe_name(untrusted: str) -> tuple[str, str]:
    """A stem and an ending: no folders, nothing hidden, and nothing that a shell or a spreadsheet acts on."""
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", untrusted)[-1])
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in " ._-" else "_" for c in name)
    stem, ending = os.path.splitext("".join(kept).lstrip(" .-").rstrip(" ."))
    return _cut(stem, STEM_BYTES) or "upload", _cut(ending, ENDING_BYTES)


def store(input: Path, user: str, untrusted_name: str, data: bytes, quota_mib: int = QUOTA_MIB) -> str:
    """Returns the item's ID. The same bytes under the same name are the same item, so a retry is safe."""
    place, (stem, ending) = input / folder_of(user), safe_name(untrusted_name)
    for link in filter(Path.is_symlink, (place.parent, place)):
        raise SetupError(f"{link} is a link, which a run does not follow. Make it a folder.")
    place.mkdir(parents=True, exist_ok=True)
    with locked(place), Folder(place) as folder:
        for number in itertools.count(1):
            name = f"{stem}{ending}" if number == 1 else f"{stem}-{number}{ending}"
            if not os.path.lexists(place / name):
                sizes = [len(data), *(path.lstat().st_size for path in place.iterdir())]
                if sum(max(size, LEAST_BYTES) for size in sizes) > quota_mib << 20:
                    raise OverQuota(f"{place} is full. Remove some files, or raise API_UPLOAD_QUOTA_MIB.")
                folder.write(name, data)
                break
            if folder.read(name, most=len(data)) == data:
                break
    return f"{folder_of(user)}/{name}"


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
