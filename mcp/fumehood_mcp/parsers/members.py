"""Counts and copies the members of an archive or a mail, within the limits. A name is only ever text."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from fumehood_core.content import PIECE_BYTES
from fumehood_core.parsed import Member
from fumehood_mcp.hidden import storable
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.task import Refusal, past_limit


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Entry(NamedTuple):
    name: str
    size: int | None
    """As declared, where it is."""
    open: Callable[[], Readable]


Entries = Iterator[Entry]


def require_room(source: Source, members: int, unpacked_bytes: int) -> None:
    if members > source.task.members_left:
        raise past_limit("too_many_members", "The number of members", source.limits, "members")
    if unpacked_bytes > source.task.bytes_left:
        raise past_limit("unpacked_too_large", "What the file unpacks to", source.limits, "unpacked_mib")


def pieces(entry: Entry, source: Source, used_bytes: int) -> Iterator[bytes]:
    """Counts what really comes out: a declared size may lie."""
    stream = entry.open()
    while piece := stream.read(PIECE_BYTES):
        used_bytes += len(piece)
        require_room(source, 0, used_bytes)
        yield piece


def lay_out(entries: Entries, source: Source) -> list[Member]:
    members: list[Member] = []
    into = source.members
    for entry in entries:
        start = into.tell()
        require_room(source, len(members) + 1, start + (entry.size or 0))
        name = storable(entry.name)[:1000]
        try:
            into.writelines(pieces(entry, source, start))
            members.append(Member(name=name, bytes=into.tell() - start))
        except (Refusal, MemoryError):
            raise
        except Exception as error:  # one bad member leaves the others readable
            into.truncate(into.seek(start))
            members.append(_unreadable(name, error))
    into.flush()
    return members


def is_about_a_password(error: Exception) -> bool:
    return any(word in str(error).lower() for word in ("encrypt", "passphrase"))


def _unreadable(name: str, error: Exception) -> Member:
    if is_about_a_password(error):
        return Member(
            name=name,
            bytes=0,
            problem=("needs_password", "The member needs a password. Pack it without one."),
        )
    if isinstance(error, NotImplementedError):
        return Member(
            name=name, bytes=0, problem=("unsupported_format", "The member's compression is not supported.")
        )
    return Member(name=name, bytes=0, problem=("damaged", "The member is damaged or cut off."))
