"""Reads an input for a client. The host parses nothing: text is the sandbox's, or the file's own UTF-8."""

import asyncio
import base64
import codecs
import hashlib
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO, cast
from urllib.parse import quote

from mcp.types import BlobResourceContents, EmbeddedResource

from fumehood.assisting.workbench.items import Items
from fumehood.lab_server.index import Index
from fumehood.lab_server.records import find_record
from fumehood.lab_server.replies import CHARACTERS, as_text, part_of
from fumehood_core.errors import SetupError
from fumehood_core.output import OutputFolder, text_path
from fumehood_core.records import Record

MOST_BYTES = 256 << 10
_ADVICE = "`fumehood index` or `fumehood run --keep-text` extracts the text, where there is any."

Parts = list[str] | list[str | EmbeddedResource]


async def read_item(items: Items, output: Path, index: Index, item_id: str, start: int, raw: bool) -> Parts:
    record = find_record(output, item_id)
    if next(items.below(item_id), None) != item_id or not (file := items.open(item_id)):
        if not (record and record.parent):
            raise SetupError("No input has this ID. Give one exactly as list_inputs or list_records does.")
        if not raw and (text := _kept_text(output, record) or await index.text_of(item_id)):
            return part_of(text, start)
        raise SetupError(f"This is part of another file, so only its extracted text can be read. {_ADVICE}")
    with file:
        if raw:
            return _bytes(file, item_id, start)
        is_plain = _is_utf8(file.read(CHARACTERS))
        if is_plain and (not record or record.kind == "text"):
            return _plain_text(file, start)
        is_stale = record is not None and await asyncio.to_thread(_sha256, file) != record.sha256
        if not is_stale and (text := _kept_text(output, record) or await index.text_of(item_id)):
            return part_of(text, start)
        return _plain_text(file, start) if is_plain else [*_bytes(file, item_id, start), _ADVICE]


def _kept_text(output: Path, record: Record | None) -> str:
    if not record:
        return ""
    with OutputFolder(output) as folder:
        return (folder.read(text_path(record.id)) or b"").decode(errors="replace")


def _is_utf8(head: bytes) -> bool:
    try:
        return "\0" not in codecs.utf_8_decode(head, "strict", len(head) < CHARACTERS)[0]
    except UnicodeDecodeError:
        return False


def _sha256(file: BinaryIO) -> str:
    file.seek(0)
    return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()


def _plain_text(file: BinaryIO, start: int) -> list[str]:
    file.seek(start)
    data, more = file.read(CHARACTERS), file.read(1)
    text, used = codecs.utf_8_decode(data, "replace", not more)
    return as_text(text if start else text.removeprefix("\ufeff"), start + used if more else None)


def _bytes(file: BinaryIO, item_id: str, start: int) -> list[str | EmbeddedResource]:
    file.seek(start)
    blob = BlobResourceContents(
        uri=f"fumehood://input/{quote(item_id)}",
        mime_type="application/octet-stream",
        blob=base64.b64encode(file.read(MOST_BYTES)).decode(),
    )
    more = (
        [f"There is more: call again with raw=true and start={start + MOST_BYTES}."] if file.read(1) else []
    )
    return [EmbeddedResource(resource=blob), *more]
