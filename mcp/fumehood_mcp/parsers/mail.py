"""Mail: eml and mbox by the standard library, and Outlook's msg turned into the same form."""

import email
import email.errors
import email.policy
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from email.header import decode_header
from email.message import Message
from functools import partial

from fumehood_core.measurements import EmailFormat, EmailMeasurement
from fumehood_core.parsed import Measured, Page
from fumehood_mcp.hidden import Hidden
from fumehood_mcp.parsers import html, outlook, rtf
from fumehood_mcp.parsers.members import Entries, Entry
from fumehood_mcp.parsers.source import OLE_SIGNATURE, Source
from fumehood_mcp.parsers.text import decode, tidy
from fumehood_mcp.task import Refusal

_HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
_MBOX_SEPARATOR = re.compile(rb"^From \S[^\n]*\n(?=[!-9;-~]+:)", re.MULTILINE)
_BODIES = ("text/plain", "text/html", "text/enriched", f"text/{outlook.RICH_BODY}")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
# The strict header parser of the newer policies raises on headers that mail programs show.
_POLICY = email.policy.compat32.clone(max_line_length=None)


def measure(source: Source) -> Measured:
    format, messages = _open(source)
    return source.measured(
        EmailMeasurement(
            format=format,
            messages=len(messages),
            attachments=sum(len(list(_attachments(message))) for message in messages),
            characters=len(source.hidden.finish(_pages(messages, source.hidden)).text),
            bytes=source.size,
        )
    )


def read(source: Source) -> list[Page]:
    messages = _open(source)[1]
    if any(_is_encrypted(message) for message in messages):
        raise Refusal("needs_password", "The mail is encrypted. Save a decrypted copy.")
    return _pages(messages, source.hidden)


def entries(source: Source) -> Entries:
    for message in _open(source)[1]:
        for part in _attachments(message):
            yield Entry(_words(part.get_filename() or "attachment"), None, partial(io.BytesIO, _bytes(part)))


def _open(source: Source) -> tuple[EmailFormat, list[Message]]:
    if source.head(4) == OLE_SIGNATURE:
        return "msg", [outlook.to_message(source.rewound())]
    data = source.whole().removeprefix(b"\xef\xbb\xbf")
    if b"\0" in data[:4]:  # saved as UTF-16
        data = decode(data).text.encode()
    data = data.lstrip()
    if _MBOX_SEPARATOR.match(data):
        return "mbox", [
            email.message_from_bytes(each, policy=_POLICY) for each in _MBOX_SEPARATOR.split(data)[1:]
        ]
    return "eml", [email.message_from_bytes(data, policy=_POLICY)]


def _pages(messages: list[Message], hidden: Hidden) -> list[Page]:
    pages = []
    for number, message in enumerate(messages, 1):
        hidden.page = number if len(messages) > 1 else None
        given = [(name.strip().title(), value) for name, value in message.raw_items()]
        headers = [f"{name}: {_words(value)}" for name in _HEADERS for each, value in given if each == name]
        pages.append(Page(number=hidden.page, text=tidy("\n".join([*headers, "", _body(message, hidden)]))))
    return pages


def _is_encrypted(message: Message) -> bool:
    return (
        message.get_content_type() == "multipart/encrypted"
        or message.get_param("smime-type") == "enveloped-data"
    )


def _parts(part: Message) -> list[Message]:
    payload = part.get_payload() if part.get_content_maintype() == "multipart" and part.is_multipart() else []
    return [each for each in payload if isinstance(each, Message)]


def _is_body(part: Message) -> bool:
    has_lost_its_boundary = part.get_content_maintype() == "multipart" and not part.is_multipart()
    is_text = part.get_content_type() in _BODIES or has_lost_its_boundary
    return is_text and part.get_content_disposition() != "attachment"


def _body(part: Message, hidden: Hidden) -> str:
    if parts := _parts(part):
        if part.get_content_subtype() != "alternative":
            return "\n\n".join(filter(None, [_body(each, hidden) for each in parts]))
        # A mail program shows the richest form, so the others are not what a person reads.
        parts.sort(key=lambda each: each.get_content_type() not in ("text/plain", "text/enriched"))
        return next((text for each in reversed(parts) if (text := _body(each, hidden)).strip()), "")
    if not _is_body(part):
        return ""
    text = _decoded(_bytes(part), part.get_content_charset())
    if part.get_content_subtype() == outlook.RICH_BODY:
        return rtf.read(text.encode("cp1252", "replace"), hidden)
    return html.read(text, hidden, (), is_mail=True) if part.get_content_subtype() == "html" else text


def _attachments(part: Message) -> Iterator[Message]:
    if parts := _parts(part):
        for each in parts:
            yield from _attachments(each)
    elif not _is_body(part) and part.get_content_type() not in _SIGNATURES:
        yield part


def _bytes(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    if isinstance(payload, bytes):
        return payload
    return b"".join(
        inner.as_bytes(policy=_POLICY) for inner in part.get_payload() if isinstance(inner, Message)
    )


def _decoded(data: bytes, declared: str | None) -> str:
    """Mail often names no encoding, or a wrong one."""
    with suppress(LookupError, ValueError):
        return data.decode("cp1252" if declared == "iso-8859-1" else declared or "")
    return decode(data).text


def _words(header: str) -> str:
    """Decodes RFC 2047's words, and bytes that were sent as they are."""
    text = " ".join(_decoded(header.encode("utf-8", "surrogateescape"), "utf-8").split())
    return re.sub(r"(=\?[^?\s]+\?[bBqQ]\?[^?]*\?=)( ?=\?[^?\s]+\?[bBqQ]\?[^?]*\?=)*", _encoded_words, text)


def _encoded_words(found: re.Match[str]) -> str:
    with suppress(email.errors.HeaderParseError, UnicodeError):
        text = "".join(
            each if isinstance(each, str) else _decoded(each, name) for each, name in decode_header(found[0])
        )
        return " ".join(text.split())
    return found[0]
