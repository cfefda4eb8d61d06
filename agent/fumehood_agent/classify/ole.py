"""Tells Word, Excel, PowerPoint and Outlook files apart, by the streams at the top of the container.

Only the top counts: a Word file may embed a workbook, and a message may carry either.
"""

from collections.abc import Iterator

from fumehood_agent.classify.source import Source, number_at
from fumehood_core.kinds import Kind

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

_ENTRY_BYTES = 128
_MOST_ENTRIES = 8192
_MOST_INDEX_SECTORS = 256  # enough for 2 GiB
_NO_SECTOR = 0xFFFFFFFA  # and above

_STREAMS: dict[bytes, tuple[Kind, str]] = {
    b"__properties_version1.0": ("email", "application/vnd.ms-outlook"),
    b"worddocument": ("document", "application/msword"),
    b"powerpoint document": ("document", "application/vnd.ms-powerpoint"),
    b"workbook": ("table", "application/vnd.ms-excel"),
    b"book": ("table", "application/vnd.ms-excel"),
    # Whether this is a .docx or an .xlsx is itself encrypted.
    b"encryptedpackage": ("document", "application/encrypted"),
}


def ole_format(source: Source) -> tuple[Kind, str]:
    directory = _directory(source)
    names = set(_top_names(directory))
    for name, found in _STREAMS.items():
        if name in names:
            return found
    # With no directory it is most likely a cut-off Office file, which should fail and not pass as binary.
    is_empty = number_at(directory, 76, 4) >= _NO_SECTOR
    return "binary" if names or is_empty else "document", "application/x-ole-storage"


def _directory(source: Source) -> bytes:
    sector_bytes = 4096 if number_at(source.head, 30, 2) == 12 else 512

    def sector(number: int) -> bytes:
        return source.read((number + 1) * sector_bytes, sector_bytes)

    # The index lists the sectors of the table that chains all other sectors.
    index, following = bytearray(source.head[76:512]), number_at(source.head, 68, 4)
    for _ in range(min(number_at(source.head, 72, 4), _MOST_INDEX_SECTORS)):
        part = sector(following)
        index += part[:-4]
        following = number_at(part, sector_bytes - 4, 4)

    parts: dict[int, bytes] = {}
    current = number_at(source.head, 48, 4)
    while current < _NO_SECTOR and current not in parts:
        parts[current] = sector(current)
        if len(parts) * sector_bytes >= _MOST_ENTRIES * _ENTRY_BYTES:
            break
        table, offset = divmod(current * 4, sector_bytes)
        current = number_at(sector(number_at(bytes(index[table * 4 : table * 4 + 4]), 0, 4)), offset, 4)
    return b"".join(parts.values())


def _top_names(directory: bytes) -> Iterator[bytes]:
    """Walks the tree of the root's children. The names that matter are ASCII, stored as UTF-16."""
    waiting, seen = [number_at(directory, 76, 4)], {0}
    while waiting:
        number = waiting.pop()
        entry = directory[number * _ENTRY_BYTES : (number + 1) * _ENTRY_BYTES]
        if number not in seen and len(entry) == _ENTRY_BYTES:
            seen.add(number)
            yield entry[:64:2].partition(b"\0")[0].lower()
            waiting += number_at(entry, 68, 4), number_at(entry, 72, 4)
