"""An item: a file, or a member of one, known by its hash and kind."""

import asyncio
import hashlib
import os
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import NamedTuple

from fumehood_agent.classify import classify
from fumehood_core.content import PIECE_BYTES, Content, read_pieces
from fumehood_core.errors import ItemError
from fumehood_core.kinds import Kind
from fumehood_core.limits import Limits
from fumehood_core.records import Problem, Record, Status

Place = tuple[int, int]
"""An open descriptor, and where in it the bytes start."""


class Fingerprint(NamedTuple):
    size: int
    sha256: str
    kind: Kind
    media_type: str


@dataclass(slots=True)
class Item:
    id: str
    fingerprint: Fingerprint
    locate: Callable[[], AbstractAsyncContextManager[Place]]
    parent: str | None = None
    name: str | None = None

    @property
    def sha256(self) -> str:
        return self.fingerprint.sha256

    @property
    def kind(self) -> Kind:
        return self.fingerprint.kind

    @asynccontextmanager
    async def content(self) -> AsyncIterator[Content]:
        async with self.locate() as (descriptor, offset):
            yield Content(descriptor, offset, *self.fingerprint)

    def record(self, status: Status, **outcome: object) -> Record:
        size, sha256, kind, media_type = self.fingerprint
        identity = {"id": self.id, "bytes": size, "sha256": sha256, "kind": kind, "media_type": media_type}
        return Record.model_validate(
            {**identity, "parent": self.parent, "name": self.name, "status": status, **outcome}
        )


def problem_of(error: ItemError) -> Problem:
    return Problem(code=error.code, message=error.message)


async def fingerprint(descriptor: int, offset: int, size: int, limits: Limits) -> Fingerprint:
    if size > limits.file_mib << 20:
        raise ItemError(
            "file_too_large",
            f"The file is {size / (1 << 20):,.0f} MiB, past the limit of {limits.file_mib} MiB. "
            "Raise limits.file_mib in the pipeline, or split the file.",
        )
    if size <= PIECE_BYTES:  # handing a small file to a thread costs more than reading it
        return _read_fingerprint(descriptor, offset, size)
    return await asyncio.to_thread(_read_fingerprint, descriptor, offset, size)


def _read_fingerprint(descriptor: int, offset: int, size: int) -> Fingerprint:
    def read_at(start: int, count: int) -> bytes:
        return os.pread(descriptor, min(count, size - start), offset + start) if 0 <= start < size else b""

    head = read_at(0, PIECE_BYTES)
    digest, seen = hashlib.sha256(head), len(head)
    if seen < size:
        for piece in read_pieces(descriptor, offset + seen, size - seen):
            digest.update(piece)
            seen += len(piece)
    if seen != size:
        raise ItemError("file_changed", "The file changed while it was being read. Run again.")
    return Fingerprint(size, digest.hexdigest(), *classify(head, size, read_at))
