"""Tells Office, OpenDocument and EPUB files from plain zips, by the names in the directory."""

from fumehood_agent.classify.source import Source, number_at
from fumehood_core.kinds import Kind

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08PK", b"PK00PK\x03\x04")

_DIRECTORY_BYTES = 1 << 20
_END_RECORD_BYTES = 22 + 0xFFFF + 76  # with the longest comment, and Zip64's records before it
_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
_OPEN_DOCUMENT_KINDS: dict[str, Kind] = {
    "spreadsheet": "table",
    "text": "document",
    "presentation": "document",
    "graphics": "document",
}


def zip_format(source: Source) -> tuple[Kind, str]:
    members = _members(source)
    if b"[content_types].xml" in members:
        folders = {name.partition(b"/")[0] for name in members}
        if b"word" in folders:
            return "document", _OFFICE + "wordprocessingml.document"
        if b"ppt" in folders:
            return "document", _OFFICE + "presentationml.presentation"
        if b"xl/workbook.bin" in members:
            return "table", "application/vnd.ms-excel.sheet.binary.macroenabled.12"
        if b"xl" in folders:
            return "table", _OFFICE + "spreadsheetml.sheet"
    if b"mimetype" in members and b"meta-inf/container.xml" in members:
        return "document", "application/epub+zip"
    if b"mimetype" in members and b"content.xml" in members:
        declared = _opening_of(source, members[b"mimetype"])
        for name, kind in _OPEN_DOCUMENT_KINDS.items():
            if (_OPEN_DOCUMENT + name).encode() in declared:
                return kind, _OPEN_DOCUMENT + name
    return "archive", "application/zip"


def _members(source: Source) -> dict[bytes, int]:
    """The offset of each member, by its name in lower case."""
    tail = source.tail(_END_RECORD_BYTES)
    end = tail.rfind(b"PK\x05\x06")
    if end < 0:
        return {}
    start = number_at(tail, end + 16, 4)
    if start == 0xFFFFFFFF and (end64 := tail.rfind(b"PK\x06\x06")) >= 0:
        start = number_at(tail, end64 + 48, 8)
    directory, at, members = source.read(start, _DIRECTORY_BYTES), 0, {}
    while directory.startswith(b"PK\x01\x02", at):
        name_end = at + 46 + number_at(directory, at + 28, 2)
        members[directory[at + 46 : name_end].lower().replace(b"\\", b"/")] = number_at(directory, at + 42, 4)
        at = name_end + number_at(directory, at + 30, 2) + number_at(directory, at + 32, 2)
    return members


def _opening_of(source: Source, offset: int) -> bytes:
    """A member's first bytes as they lie. OpenDocument requires `mimetype` to be uncompressed."""
    header = source.read(offset, 30)
    return source.read(offset + 30 + number_at(header, 26, 2) + number_at(header, 28, 2), 100)
