"""Turns an Outlook .msg into an ordinary message. The numbers are the properties of [MS-OXPROPS]."""

import re
import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.message import Message
from email.mime.application import MIMEApplication
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.utils import format_datetime
from typing import BinaryIO

import compressed_rtf
import olefile

from fumehood_mcp.parsers import rtf
from fumehood_mcp.parsers.text import decode

_SUBJECT, _SENT, _RECEIVED, _CODE_PAGE = 0x0037, 0x0039, 0x0E06, 0x3FFD
_SENDER, _SENDER_ADDRESS, _SENDER_SMTP = 0x0C1A, 0x0C1F, 0x5D01
_NAME, _ADDRESS, _SMTP, _RECIPIENT_TYPE = 0x3001, 0x3003, 0x39FE, 0x0C15
_PLAIN, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_DATA, _SHORT_FILE_NAME, _FILE_NAME = 0x3701, 0x3704, 0x3707
RICH_BODY = "x-outlook-rtf"
"""A subtype of its own, since text/rtf in other mail is an attachment."""
_RTF_ONLY = re.compile(r"\\htmlrtf(?!0).*?\\htmlrtf0 ?", re.DOTALL)


def to_message(file: BinaryIO) -> Message:
    ole = olefile.OleFileIO(file)
    return _message(_Folder(ole, [], ole.root, header_bytes=32))


class _Folder:
    """A message, a recipient or an attachment."""

    def __init__(
        self,
        ole: olefile.OleFileIO,
        path: list[str],
        entry: olefile.olefile.OleDirectoryEntry,
        header_bytes: int,
        code_page: int = 0,
    ) -> None:
        self._ole, self._path, self._entry = ole, path, entry
        table = self._stream("__properties_version1.0")[header_bytes:]
        rows = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        self.numbers = {name: value & 0xFFFFFFFF if sort == 3 else value for sort, name, _, value in rows}
        self._code_page = self.numbers.get(_CODE_PAGE, code_page)

    def folders(self, prefix: str, header_bytes: int = 8) -> list["_Folder"]:
        return [
            _Folder(self._ole, [*self._path, entry.name], entry, header_bytes, self._code_page)
            for entry in self._entry.kids
            if entry.name.lower().startswith(prefix) and entry.entry_type == olefile.STGTY_STORAGE
        ]

    def data(self, name: int) -> bytes:
        return self._stream(f"__substg1.0_{name:04x}0102")

    def text(self, name: int) -> str:
        if wide := self._stream(f"__substg1.0_{name:04x}001f"):
            return wide.decode("utf-16-le", "replace").rstrip("\0")
        narrow = self._stream(f"__substg1.0_{name:04x}001e").rstrip(b"\0")
        with suppress(LookupError, ValueError):
            return narrow.decode(f"cp{self._code_page}")
        return decode(narrow).text

    def _stream(self, name: str) -> bytes:
        return self._ole.openstream([*self._path, name]).read() if name in self._entry.kids_dict else b""


def _message(folder: _Folder) -> Message:
    message = MIMEMultipart()
    headers = {
        "From": _person(folder.text(_SENDER), folder.text(_SENDER_SMTP) or folder.text(_SENDER_ADDRESS))
    }
    recipients = folder.folders("__recip_version1.0")
    for number, name in enumerate(("To", "Cc", "Bcc"), 1):
        headers[name] = ", ".join(
            _person(each.text(_NAME), each.text(_SMTP) or each.text(_ADDRESS))
            for each in recipients
            if each.numbers.get(_RECIPIENT_TYPE, 1) & 0xF == number
        )
    if ticks := folder.numbers.get(_SENT) or folder.numbers.get(_RECEIVED):
        with suppress(OverflowError):
            headers["Date"] = format_datetime(
                datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7)
            )
    headers["Subject"] = folder.text(_SUBJECT)
    for name, value in headers.items():
        if value:
            message[name] = " ".join(value.split())
    message.attach(_body(folder))
    for attachment in folder.folders("__attach_version1.0"):
        inner = attachment.folders(f"__substg1.0_{_DATA:04x}000d", header_bytes=24)
        part = MIMEMessage(_message(inner[0])) if inner else MIMEApplication(attachment.data(_DATA))
        name = attachment.text(_FILE_NAME) or attachment.text(_SHORT_FILE_NAME) or attachment.text(_NAME)
        part.add_header("Content-Disposition", "attachment", filename=" ".join(name.split()))
        message.attach(part)
    return message


def _person(name: str, address: str) -> str:
    return f"{name} <{address}>" if name and "@" in address and name != address else name or address


def _body(folder: _Folder) -> Message:
    """The form that Outlook shows, since only that one says what is hidden."""
    if markup := decode(folder.data(_HTML).rstrip(b"\0")).text or folder.text(_HTML):
        return MIMEText(markup, "html", "utf-8")
    rich = (
        compressed_rtf.decompress(packed).decode("cp1252", "replace") if (packed := folder.data(_RTF)) else ""
    )
    if "\\fromhtml" in rich[:200]:  # HTML wrapped in RTF, as [MS-OXRTFEX] describes
        unwrapped = re.sub(r"\\\*\\htmltag\d+ ?", "", _RTF_ONLY.sub("", rich))
        return MIMEText(rtf.to_text(unwrapped), "html", "utf-8")
    if rich and not ("\\fromtext" in rich[:200] and folder.text(_PLAIN)):
        return MIMEText(rich, RICH_BODY, "utf-8")
    return MIMEText(folder.text(_PLAIN), "plain", "utf-8")
