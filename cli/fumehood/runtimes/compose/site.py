"""What the image's site-packages gains from this machine: entry points, plugins and what they depend on.

All of it is copied, and nothing fetched: the image runs the very code that was installed here.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fumehood_core.errors import SetupError
from fumehood_core.plugins.entries import OURS, all_entries, plugin_entries

if TYPE_CHECKING:
    from importlib.metadata import Distribution


def site_files(lock: str, lock_name: str) -> dict[str, bytes]:
    files = {
        f"{metadata.name}/entry_points.txt": (metadata / "entry_points.txt").read_bytes()
        for metadata in sorted({entry.metadata for entry in all_entries()})
    }
    locked = {OURS, *re.findall(r"^([\w.-]+)==", lock, re.MULTILINE)}
    plugins = {entry.metadata: entry for entry in plugin_entries()}
    for metadata, plugin in plugins.items():
        for package in _with_dependencies(metadata, plugin.package, locked):
            if not _is_portable(package) and not (_is_editable(package) and _is_a_plugin(package)):
                raise SetupError(
                    f"The plugin {plugin.package} needs {package.name}, which is compiled or editable, and "
                    f"so cannot be copied into the image. Add it, with its hashes, to the lab's {lock_name} "
                    "(see docs/plugins.md), or use RUNTIME=local."
                )
            files |= _installed_files(package)
    for place in dict.fromkeys(place for entry in plugin_entries() for place in entry.code()):
        files |= files_below(place)
    return files


def files_below(place: Path) -> dict[str, bytes]:
    """A module or a package, by paths from the folder that holds it."""
    return {
        path.relative_to(place.parent).as_posix(): path.read_bytes()
        for path in [place, *sorted(place.rglob("*"))]
        if path.is_file() and path.parent.name != "__pycache__"
    }


def _with_dependencies(metadata: Path, plugin: str, locked: set[str]) -> Iterator["Distribution"]:
    """Those that the image lacks."""
    from importlib.metadata import Distribution, PackageNotFoundError, distribution

    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    waiting: list[tuple[Distribution, set[str]]] = [(Distribution.at(metadata), set())]
    seen = set()
    while waiting:
        package, extras = waiting.pop()
        if canonicalize_name(package.name) not in locked:
            yield package
        for needed in map(Requirement, package.requires or ()):
            name = canonicalize_name(needed.name)
            wanted = not needed.marker or any(needed.marker.evaluate({"extra": one}) for one in {"", *extras})
            asked = (name, *sorted(needed.extras))
            if wanted and asked not in seen and (needed.extras or name not in locked):
                seen.add(asked)
                try:
                    waiting.append((distribution(name), needed.extras))
                except PackageNotFoundError:
                    raise SetupError(f"The plugin {plugin} needs {name}. Install that too.") from None


def _is_a_plugin(package: "Distribution") -> bool:
    return any(group.startswith(f"{OURS}.") for group in package.entry_points.groups)


def _is_editable(package: "Distribution") -> bool:
    return bool(re.search(r'"editable":\s*true', package.read_text("direct_url.json") or ""))


def _is_portable(package: "Distribution") -> bool:
    return "-none-any" in (package.read_text("WHEEL") or "") and not _is_editable(package)


def _installed_files(package: "Distribution") -> dict[str, bytes]:
    """Less its scripts, its bytecode, and whatever names a path of this machine."""
    return {
        file.as_posix(): file.read_binary()
        for file in package.files or ()
        if file.name == "METADATA"
        or not (
            _is_editable(package)
            or file.parts[0].endswith(("..", ".dist-info"))
            or file.suffix in (".pyc", ".pth")
        )
    }
