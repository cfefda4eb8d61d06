"""Lists and copies the items that a call names, as far as the caller may see them."""

import fnmatch
import hashlib
import itertools
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from fumehood.assisting.workbench.items import Items
from fumehood_core.assistant.work_orders import MIB, Limits
from fumehood_core.assistant.workbench import Call, GitHistory, ListFiles
from fumehood_core.errors import SetupError
from fumehood_core.folders import Folder
from fumehood_core.ids import path_of
from fumehood_core.terminal import inert

LISTED_AT_ONCE = 200


@dataclass(frozen=True)
class Lender:
    items: Items
    permitted: Mapping[str, str] | None
    limits: Limits

    def listing(self, call: ListFiles) -> str:
        pattern = call.pattern.casefold()
        matching = (
            item_id
            for item_id in self._below(call.folder)
            if fnmatch.fnmatchcase(folded := item_id.casefold(), pattern)
            or fnmatch.fnmatchcase(folded.rpartition("/")[2], pattern)
        )
        page = itertools.islice(matching, call.skip, call.skip + LISTED_AT_ONCE)
        lines = [f"{inert(item_id)}\t{self._size(item_id)} bytes" for item_id in page]
        if next(matching, None):
            lines.append(f"[There are more. Go on with skip={call.skip + LISTED_AT_ONCE}.]")
        return "\n".join(lines) or "No file matches."

    def lend(self, call: Call, into: Path) -> None:
        """Past a limit, it refuses before it copies anything."""
        limits, sizes, total = self.limits, dict[str, int](), 0
        for item_id in self._needed_by(call):
            if item_id not in sizes:
                sizes[item_id] = self._size(item_id)
                total += sizes[item_id]
            if len(sizes) > limits.copied_files or total > limits.copied_mib * MIB:
                raise SetupError(
                    f"A call can be given {limits.copied_files:,} files and {limits.copied_mib} MiB. "
                    "Name fewer items, or use `search`."
                )
        with Folder(into) as copies:
            for item_id, size in sizes.items():
                digest = self._copy(item_id, size, copies)
                if self.permitted is not None and digest != self.permitted[item_id]:
                    raise SetupError(f"{item_id!r} has changed since it was indexed. Process it again first.")

    def _needed_by(self, call: Call) -> Iterator[str]:
        if isinstance(call, GitHistory):
            if self.permitted is not None:
                raise SetupError("Your policy filters the files, and a history would show them all.")
            history = self.items.history(call.repository)
            yield from _at_least_one(history, f"{call.repository!r} is not a folder that holds .git.")
        for typed in dict.fromkeys(call.named()):
            yield from self._below(typed)

    def _below(self, typed: str) -> Iterator[str]:
        """What a policy hides looks like what is absent."""
        found = (each for each in self.items.below(typed) if self.permitted is None or each in self.permitted)
        return _at_least_one(
            found,
            f"There is no file at {typed!r}. list_files shows the IDs; "
            "for a member of an archive or a mail, use read_item.",
        )

    def _size(self, item_id: str) -> int:
        if not (file := self.items.open(item_id)):
            return 0
        with file:
            return os.fstat(file.fileno()).st_size

    def _copy(self, item_id: str, size: int, copies: Folder) -> str:
        """Returns its hash, if that is needed. A file that grows meanwhile is cut at `size`."""
        if not (source := self.items.open(item_id)):
            raise SetupError(f"{item_id!r} was removed just now.")
        digest = hashlib.sha256()
        with source, copies.create(path_of(item_id)) as copy:
            while piece := source.read(min(MIB, size - copy.tell())):
                copy.write(piece)
                if self.permitted is not None:
                    digest.update(piece)
            copy.flush()
            os.utime(copy.fileno(), ns=(os.fstat(source.fileno()).st_mtime_ns,) * 2)
        return digest.hexdigest()


def _at_least_one(found: Iterator[str], otherwise: str) -> Iterator[str]:
    if (first := next(found, None)) is None:
        raise SetupError(otherwise)
    return itertools.chain([first], found)
