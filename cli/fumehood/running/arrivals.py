"""Watches the input, and says when it is worth running again and which files are still being written."""

import fcntl
import os
import signal
import sys
import time
from collections.abc import Collection, Iterator
from pathlib import Path

import watchfiles

from fumehood.running.request import Settled
from fumehood.running.versions import Version, versions
from fumehood_core.errors import SetupError
from fumehood_core.folders import Folder
from fumehood_core.ids import path_of

QUIET_SECONDS = 2.0
LOOK_MILLISECONDS = 500

_UNREAD = (-1, -1)


class Arrivals:
    def __init__(self, source: Path, not_input: Collection[str]) -> None:
        self._source, self._not_input = source, not_input
        self._taken: dict[str, Version] = {}
        """The files as the last run was given them."""
        self._waiting: dict[str, tuple[Version, float]] = {}
        """Each file that has changed since, and when it was first seen as it is now."""
        self._look_again = True

    def moments(self) -> Iterator[Settled]:
        for changed in self._changes():
            if (changed or self._look_again or self._waiting) and (settled := self._look()):
                yield settled

    def put_back(self, item_id: str) -> None:
        """For a file that the run found still arriving after all."""
        if self._taken.get(item_id) != _UNREAD:
            self._taken[item_id], self._look_again = _UNREAD, True

    def _changes(self) -> Iterator[bool]:
        """An event only wakes us, because the system may drop some and cannot spell every name."""
        while True:
            self._look_again = True
            try:
                for changes in watchfiles.watch(
                    self._source,
                    watch_filter=None,
                    debounce=LOOK_MILLISECONDS,
                    rust_timeout=LOOK_MILLISECONDS,
                    yield_on_timeout=True,
                    ignore_permission_denied=True,
                ):
                    yield bool(changes)
            except RuntimeError:  # as for a name that is not UTF-8
                yield True
                time.sleep(LOOK_MILLISECONDS / 1000)
            except OSError as error:
                raise SetupError(
                    f"Cannot watch {self._source}: {error}. If it is there, set WATCHFILES_FORCE_POLLING=1."
                ) from error

    def _look(self) -> Settled | None:
        now, taken, self._look_again = time.time(), self._taken, False
        with Folder(self._source) as folder:
            found = dict(versions(folder, self._not_input))
            waiting = {}
            for item_id, version in found.items():
                if taken.get(item_id) != version:
                    seen, since = self._waiting.get(item_id, (None, now))
                    # By our own clock, because a file server's may differ.
                    since = since if seen == version else now
                    if now - since < QUIET_SECONDS or _is_open_for_writing(folder, path_of(item_id)):
                        waiting[item_id] = version, since
        self._waiting = waiting
        ready = {item_id: version for item_id, version in found.items() if item_id not in waiting}
        if taken.keys() <= found.keys() and ready.items() <= taken.items():
            return None
        self._taken = ready | dict.fromkeys(waiting, _UNREAD)
        return Settled(at=now - QUIET_SECONDS / 2, but=frozenset(waiting))


def _is_open_for_writing(folder: Folder, path: str) -> bool:
    """Linux refuses a read lease on such a file. It grants leases only to the file's owner and to root."""
    if sys.platform != "linux":
        return False
    try:
        descriptor, _ = folder.open_file(path)
        try:
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # a writer would otherwise end us by SIGIO
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        finally:
            os.close(descriptor)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
