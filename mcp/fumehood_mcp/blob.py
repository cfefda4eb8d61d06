"""One upload, hashed as it arrives."""

import fcntl
import hashlib
import os
from io import BufferedRandom

from fumehood_core.sandbox_messages import MIB

_SEALS = fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW | fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_SEAL


def memory_file() -> BufferedRandom:
    return open(os.memfd_create("fumehood", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING), "r+b")


def seal(file: BufferedRandom) -> None:
    file.flush()
    fcntl.fcntl(file, fcntl.F_ADD_SEALS, _SEALS)


class Blob:
    """A small one stays on the heap, so that thousands need no descriptors."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.hash = hashlib.sha256()
        self.small = bytearray()
        self._file = memory_file() if size > MIB else None

    @property
    def is_small(self) -> bool:
        return self._file is None

    def write(self, piece: memoryview) -> None:
        self.hash.update(piece)
        if self._file:
            self._file.write(piece)
        else:
            self.small += piece

    def sealed(self) -> int:
        """A descriptor through which nothing can be changed."""
        if not self._file:
            self._file = memory_file()
            self._file.write(self.small)
        seal(self._file)
        return self._file.fileno()

    def close(self) -> None:
        self.small = bytearray()
        if self._file:
            self._file.close()
