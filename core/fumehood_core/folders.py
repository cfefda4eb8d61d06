"""A folder whose contents nobody trusts: no link in it is followed, and no path leaves it."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
OPEN_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY  # a FIFO must not block the open
PARTIAL_PREFIX = ".partial-"

_NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENXIO)


class Folder:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
        self._last: tuple[str, int] | None = None  # neighbours come together, so one is enough

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._forget_last()
        os.close(self.descriptor)

    def open_file(self, relative: str) -> tuple[int, int]:
        """Returns a descriptor and a size. Raises OSError for anything but a regular file."""
        parent, _, name = relative.rpartition("/")
        return open_regular(name, self._folder(parent))

    def open(self, relative: str) -> BinaryIO | None:
        found = self._open_if_there(relative)
        return open(found[0], "rb") if found else None

    def read(self, relative: str, most: int = 256 << 20) -> bytes | None:
        """None where there is no such regular file, or it is larger than `most`."""
        if not (found := self._open_if_there(relative)):
            return None
        descriptor, size = found
        try:
            return os.read(descriptor, size) if size <= most else None
        finally:
            os.close(descriptor)

    def write(self, relative: str, data: bytes) -> None:
        with self.replacing(relative) as file:
            file.write(data)

    @contextmanager
    def replacing(self, relative: str) -> Iterator[BinaryIO]:
        """A reader finds the old file or the whole new one, whenever the writer dies."""
        parent, _, name = relative.rpartition("/")
        folder = os.dup(self._folder(parent, create=True))
        partial = PARTIAL_PREFIX + os.urandom(8).hex()
        try:
            with open(
                os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder), "wb"
            ) as file:
                yield file
            os.rename(partial, name, src_dir_fd=folder, dst_dir_fd=folder)
        except BaseException:
            with suppress(OSError):
                os.unlink(partial, dir_fd=folder)
            raise
        finally:
            os.close(folder)

    def create(self, relative: str) -> BinaryIO:
        """A new file that is written as time goes, such as a log."""
        parent, _, name = relative.rpartition("/")
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        return open(os.open(name, flags, 0o666, dir_fd=self._folder(parent, create=True)), "wb")

    def remove(self, relative: str) -> None:
        """Removes a file, and the folders that this leaves empty."""
        with suppress(FileNotFoundError, NotADirectoryError):
            parent, _, name = relative.rpartition("/")
            os.unlink(name, dir_fd=self._folder(parent))
            with suppress(OSError):
                while parent:
                    parent, _, name = parent.rpartition("/")
                    os.rmdir(name, dir_fd=self._folder(parent))
            self._forget_last()

    def files(self, top: str, *, deep: bool = True) -> Iterator[str]:
        """The regular files below `top`."""
        waiting = [top]
        while waiting:
            parent = waiting.pop()
            prefix = f"{parent}/" if parent else ""
            for name, is_folder in self.entries(parent):
                if not is_folder:
                    yield prefix + name
                elif deep:
                    waiting.append(prefix + name)

    def scan(self, relative: str) -> "os._ScandirIterator[str]":
        return os.scandir(self._folder(relative))

    def entries(self, relative: str) -> list[tuple[str, bool]]:
        """Each regular file and folder, and whether it is a folder."""
        try:
            with self.scan(relative) as entries:
                return [
                    (entry.name, is_folder)
                    for entry in entries
                    if (is_folder := entry.is_dir(follow_symlinks=False))
                    or entry.is_file(follow_symlinks=False)
                ]
        except OSError as error:
            if error.errno in _NOT_THERE:
                return []
            raise

    def _open_if_there(self, relative: str) -> tuple[int, int] | None:
        try:
            return self.open_file(relative)
        except OSError as error:
            if error.errno in _NOT_THERE:
                return None
            raise

    def _folder(self, relative: str, *, create: bool = False) -> int:
        """The descriptor is good until the next call."""
        if not relative:
            return self.descriptor
        if self._last and self._last[0] == relative:
            return self._last[1]
        current = os.dup(self.descriptor)
        for name in relative.split("/"):
            try:
                child = _open_folder(name, current, create)
            finally:
                os.close(current)
            current = child
        self._forget_last()
        self._last = (relative, current)
        return current

    def _forget_last(self) -> None:
        if self._last:
            os.close(self._last[1])
            self._last = None


def open_regular(name: str | bytes, folder: int) -> tuple[int, int]:
    descriptor = os.open(name, OPEN_FILE, dir_fd=folder)
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        os.close(descriptor)
        raise OSError(errno.ENXIO, "Not a regular file")
    return descriptor, status.st_size


def _open_folder(name: str, parent: int, create: bool) -> int:
    if name == "..":
        raise FileNotFoundError(errno.ENOENT, "A path may not leave its folder")
    try:
        return os.open(name, OPEN_FOLDER, dir_fd=parent)
    except OSError as error:
        if not create or error.errno not in _NOT_THERE:
            raise
        if error.errno != errno.ENOENT and stat.S_ISLNK(os.lstat(name, dir_fd=parent).st_mode):
            os.unlink(name, dir_fd=parent)
    os.mkdir(name, dir_fd=parent)
    return os.open(name, OPEN_FOLDER, dir_fd=parent)
