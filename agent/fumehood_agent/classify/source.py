"""Reads at offsets that a file itself names, and that may therefore be anything."""

from collections.abc import Callable
from typing import NamedTuple

ReadAt = Callable[[int, int], bytes]


class Source(NamedTuple):
    head: bytes
    size: int
    read_at: ReadAt

    def read(self, offset: int, count: int) -> bytes:
        """Stops at the item's end: a member shares its file with others."""
        end = min(offset + count, self.size)
        if end <= offset:
            return b""
        return self.head[offset:end] if end <= len(self.head) else self.read_at(offset, end - offset)

    def tail(self, count: int) -> bytes:
        return self.read(max(0, self.size - count), count)


def number_at(data: bytes, offset: int, width: int) -> int:
    """A little-endian integer; bytes past the end count as zero."""
    return int.from_bytes(data[offset : offset + width], "little")
