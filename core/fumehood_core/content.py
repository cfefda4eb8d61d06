"""A reference to an item's bytes, which are read in pieces and never held whole."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from fumehood_core.kinds import Kind

PIECE_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class Content:
    """A range of an open file, with the hash and kind that it had when it was listed."""

    descriptor: int
    offset: int
    size: int
    sha256: str
    kind: Kind
    media_type: str

    def pieces(self) -> Iterator[bytes]:
        return read_pieces(self.descriptor, self.offset, self.size)


def read_pieces(descriptor: int, offset: int, size: int) -> Iterator[bytes]:
    """Yields at most `size` bytes: fewer if the file has shrunk."""
    end = offset + size
    while offset < end and (piece := os.pread(descriptor, min(PIECE_BYTES, end - offset), offset)):
        offset += len(piece)
        yield piece
