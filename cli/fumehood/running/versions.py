"""Tells whether the input has changed, without reading a file."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress

from fumehood_core.folders import Folder
from fumehood_core.ids import id_of

Version = tuple[int, int]
"""A file's size, and when it last changed. Unlike its modification time, no copy preserves that."""


def versions(folder: Folder, not_input: Collection[str]) -> Iterator[tuple[str, Version]]:
    ahead = [""]
    while ahead:
        parent = ahead.pop()
        with suppress(OSError), folder.scan(parent) as entries:  # the run reports what cannot be read
            for entry in entries:
                path = os.path.join(parent, entry.name)
                if (item_id := id_of(os.fsencode(path))) in not_input:
                    continue
                with suppress(FileNotFoundError):
                    if entry.is_dir(follow_symlinks=False):
                        ahead.append(path)
                    else:
                        status = entry.stat(follow_symlinks=False)
                        yield item_id, (status.st_size, status.st_ctime_ns)
