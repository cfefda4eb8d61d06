"""Zip, tar and compressed streams by the standard library; 7z, rar and the rest by libarchive."""

import bz2
import gzip
import io
import lzma
import stat
import sys
import tarfile
import zipfile
from collections.abc import Callable
from functools import partial
from typing import Any

from fumehood_core.measurements import ArchiveFormat, ArchiveMeasurement
from fumehood_core.parsed import Measured
from fumehood_mcp.parsers.members import Entries, Entry, is_about_a_password, pieces, require_room
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.task import Refusal, needs_password

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_SIGNATURES: dict[bytes, ArchiveFormat] = {
    b"PK": "zip",
    b"\x1f\x8b": "gzip",
    b"BZh": "bzip2",
    b"\xfd7zXZ": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"7z\xbc\xaf": "7z",
    b"Rar!\x1a": "rar",
    b"MSCF\0": "cab",
    b"!<arch>\n": "ar",
    b"\x04\x22\x4d\x18": "lz4",
    b"LZIP": "lzip",
    b"\x1f\x9d": "compress",
}
_STREAMS: dict[ArchiveFormat, Callable[[Any], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
    "zstd": zstd.open,
}
_ONLY_AROUND_A_TAR = ("lz4", "lzip", "compress")


def measure(source: Source) -> Measured:
    members = unpacked_bytes = 0
    try:
        for entry in entries(source):
            members += 1
            unpacked_bytes += (
                sum(map(len, pieces(entry, source, unpacked_bytes))) if entry.size is None else entry.size
            )
            require_room(source, members, unpacked_bytes)
    except Refusal as refusal:
        if refusal.code != "unsupported_format":
            raise
        return source.measured(
            ArchiveMeasurement(format=_format(source), members=1, unpacked_bytes=None, bytes=source.size)
        )
    return source.measured(
        ArchiveMeasurement(
            format=_format(source), members=members, unpacked_bytes=unpacked_bytes, bytes=source.size
        )
    )


def entries(source: Source) -> Entries:
    """Files only: a folder or a link holds no bytes."""
    format = _format(source)
    if format == "zip":
        return _zipped(source)
    if format == "tar":
        return _tarred(source.rewound())
    if format not in _STREAMS:
        return _by_libarchive(source, format)
    if _is_tar(_STREAMS[format](source.rewound()).read(tarfile.BLOCKSIZE)):
        return _tarred(_STREAMS[format](source.rewound()))
    return iter([Entry("contents", None, lambda: _STREAMS[format](source.rewound()))])


def _format(source: Source) -> ArchiveFormat:
    head = source.head(tarfile.BLOCKSIZE)
    if _is_tar(head):
        return "tar"
    return next((format for mark, format in _SIGNATURES.items() if head.startswith(mark)), "other")


def _is_tar(block: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(block, "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


def _zipped(source: Source) -> Entries:
    archive = zipfile.ZipFile(source.rewound())
    files = [
        each for each in archive.infolist() if not (each.is_dir() or stat.S_ISLNK(each.external_attr >> 16))
    ]
    require_room(source, len(files), sum(each.file_size for each in files))
    for each in files:
        yield Entry(each.filename, each.file_size, partial(archive.open, each))


def _tarred(stream: Any) -> Entries:
    with tarfile.open(fileobj=stream, mode="r:", errors="replace") as archive:
        for each in archive:
            if each.isfile():
                yield Entry(each.name, each.size, partial(tarfile.ExFileObject, archive, each))
        # Python takes a missing or damaged header for the end, which would lose members in silence.
        stream.seek(archive.offset)
        if stream.read(tarfile.BLOCKSIZE).strip(b"\0"):
            raise Refusal("damaged", "The archive is damaged or cut off. Get a complete copy.")


def _by_libarchive(source: Source, format: ArchiveFormat) -> Entries:
    import archi  # needs the system's libexpat, which should not be a condition for every other format

    data = source.whole()  # libarchive reads from it without holding a reference
    try:
        for each in archi.Archive(io.BytesIO(data)):
            if stat.S_ISREG(each.mode):
                yield Entry(each.filename, each.size, partial(lambda entry: entry, each))
    except archi.Error as error:
        if is_about_a_password(error):
            raise needs_password("archive") from error
        if format in _ONLY_AROUND_A_TAR:
            raise Refusal(
                "unsupported_format", f"Only a tar can be read from {format}. Use gzip or zip."
            ) from error
        raise
