"""Walks the input folder in order of ID. It follows no link and opens nothing but regular files."""

import errno
import os
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Literal

from fumehood_agent.items import Fingerprint, Item, Place, fingerprint, problem_of
from fumehood_core.errors import ItemError, SetupError
from fumehood_core.folders import Folder
from fumehood_core.ids import id_of, path_of
from fumehood_core.pipeline import exclusion_test
from fumehood_core.plan import STILL_ARRIVING, Plan
from fumehood_core.records import Problem, Record

BATCH_ITEMS = 512
BATCH_SECONDS = 0.05

EntryType = Literal["file", "folder", "symlink", "special_file"]

_NOT_READ = {
    "symlink": "Links are not followed. Copy the file into the folder to have it read.",
    "special_file": "This is a pipe, a socket or a device, not a file.",
}
_ARRIVING = Problem(code=STILL_ARRIVING, message="This is still being written. It is read once that ends.")


class Listing:
    def __init__(self, plan: Plan, folder: Folder) -> None:
        self.excluded = 0
        self._plan = plan
        self._folder = folder
        self._is_excluded = exclusion_test(plan.exclude)

    async def batches(self) -> AsyncIterator[list[Item | Record]]:
        """An entry that cannot become an item comes as its finished record."""
        batch: list[Item | Record] = []
        due = time.monotonic() + BATCH_SECONDS
        for entry in self._walk():
            batch.append(entry if isinstance(entry, Record) else await self._item(*entry))
            if len(batch) == BATCH_ITEMS or time.monotonic() > due:
                yield batch
                batch, due = [], time.monotonic() + BATCH_SECONDS
        yield batch

    def holds(self, item_id: str) -> bool:
        """Whether this may be the ID of a file, a folder or a member."""
        parts = path_of(item_id).split("/")
        if {"", ".", ".."} & set(parts):
            return False
        while (
            len(parts) > 1 and parts[-1].isdigit() and not os.path.lexists(self._folder.path.joinpath(*parts))
        ):
            parts.pop()
        return os.path.lexists(self._folder.path.joinpath(*parts))

    def item_listed_elsewhere(self, item_id: str, found: Fingerprint) -> Item:
        """The sandbox hashes what it is sent, so other bytes under this ID are caught."""
        return Item(item_id, found, partial(self._locate, path_of(item_id), found.size))

    def _walk(self) -> Iterator[tuple[str, str] | Record]:
        """Yields each file's ID and path."""
        try:
            waiting = self._entries("")
        except OSError as error:
            raise SetupError(f"Cannot list {self._plan.input_label}: {error.strerror}.") from error
        while waiting:
            item_id, path, entry_type = waiting.pop()
            if entry_type == "file":
                yield item_id, path
            elif entry_type == "folder":
                try:
                    waiting += self._entries(path)
                except OSError as error:
                    yield Record(id=item_id, status="error", error=problem_of(_unreadable(error)))
            else:
                problem = Problem(code=entry_type, message=_NOT_READ[entry_type])
                yield Record(id=item_id, status="skipped", error=problem)

    def _entries(self, folder: str) -> list[tuple[str, str, EntryType]]:
        """Last ID first, ready to pop."""
        prefix = f"{folder}/" if folder else ""
        found = []
        with self._folder.scan(folder) as entries:
            for entry in entries:
                path = prefix + entry.name
                item_id = id_of(os.fsencode(path))
                if item_id in self._plan.not_input:
                    continue
                if self._is_excluded(entry.name) or (prefix and self._is_excluded(item_id)):
                    self.excluded += 1
                else:
                    found.append((item_id, path, _type_of(entry)))
        found.sort(key=lambda entry: entry[0] + "/" if entry[2] == "folder" else entry[0], reverse=True)
        return found

    async def _item(self, item_id: str, path: str) -> Item | Record:
        size = None
        try:
            descriptor, size = self._folder.open_file(path)
            try:
                if self._is_arriving(item_id, descriptor):
                    return Record(id=item_id, status="skipped", error=_ARRIVING)
                found = await fingerprint(descriptor, 0, size, self._plan.limits)
            finally:
                os.close(descriptor)
        except (OSError, ItemError) as error:
            problem = problem_of(_unreadable(error) if isinstance(error, OSError) else error)
            return Record(id=item_id, bytes=size, status="error", error=problem)
        return Item(item_id, found, partial(self._locate, path, found.size))

    def _is_arriving(self, item_id: str, descriptor: int) -> bool:
        """A time well in the future is an archive's or another clock's, and says nothing."""
        if (settled_at := self._plan.settled_at) is None:
            return False
        return item_id in self._plan.arriving or settled_at < os.fstat(descriptor).st_mtime < time.time() + 5

    @asynccontextmanager
    async def _locate(self, path: str, listed_size: int) -> AsyncIterator[Place]:
        try:
            descriptor, size = self._folder.open_file(path)
        except OSError as error:
            raise _unreadable(error) from error
        try:
            if size != listed_size:  # the hash of its beginning would still match
                raise ItemError("file_changed", "The file changed in size during the run. Run again.")
            yield descriptor, 0
        finally:
            os.close(descriptor)


def _type_of(entry: os.DirEntry[str]) -> EntryType:
    if entry.is_file(follow_symlinks=False):
        return "file"
    if entry.is_dir(follow_symlinks=False):
        return "folder"
    return "symlink" if entry.is_symlink() else "special_file"


def _unreadable(error: OSError) -> ItemError:
    if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENXIO):
        return ItemError("file_changed", "The file was removed or replaced during the run. Run again.")
    return ItemError("unreadable", f"This cannot be read: {error.strerror}. Check its permissions.")
