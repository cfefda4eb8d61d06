"""A program's log, of which the last lines explain a failure."""

import os
from typing import BinaryIO

LARGEST_BYTES = 5 << 20


class LogFile:
    def __init__(self, path: str) -> None:
        self._path = path
        self._start = 0

    def open(self) -> BinaryIO:
        """For one run of the program. A log that has grown large starts afresh."""
        log = open(self._path, "ab")  # noqa: SIM115
        if log.tell() > LARGEST_BYTES:
            log.truncate(0)
        self._start = log.seek(0, os.SEEK_END)
        return log

    def last_words(self) -> str:
        with open(self._path, "rb") as log:
            log.seek(max(self._start, log.seek(0, os.SEEK_END) - 2000))
            return "\n".join(log.read().decode(errors="replace").splitlines()[-8:])
