"""Tells mail from a letter or an invoice that merely opens with "From:" and "To:".

Read as mail, such a text would lose every line that looks like a header, so a doubtful one stays text.
"""

import re

_HEADER_BYTES = 131_072

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?(From [^\r\n]*\r?\n)?(?=[!-9;-~]{1,100}[ \t]*:)")
_NEXT_MESSAGE = re.compile(rb"\nFrom [^\r\n]{1,300}\r?\n[!-9;-~]{1,100}:")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_HEADER = re.compile(rb"^([!-9;-~]{1,100})[ \t]*:\s{0,100}([^\n]{0,300})", re.MULTILINE)
_FOREIGN_LINE = re.compile(
    rb"^(?![ \t]|(?:from|to|b?cc|date|subject|sender|reply-to|importance|x-[\w-]+)[ \t]*:).", re.MULTILINE
)
_CLOCK = re.compile(rb"\d [a-z]{3} \d{2,4} +\d\d?:\d\d")

# Headers that mail software writes, and what their values look like.
_WRITTEN_BY_SOFTWARE = {
    b"message-id": rb".*[<@]",
    b"in-reply-to": rb".*<",
    b"mime-version": rb".*1\.0",
    b"content-type": rb"(?:text|multipart|message|application|image)/",
    b"content-transfer-encoding": rb"[78]bit|base64|quoted|binary",
    b"received": rb"(?:from|by) +\S+\.\S|from \S+ +(?:\(|by )|\(",
    b"return-path": rb".*[<@]",
    b"delivered-to": rb".*@",
    b"dkim-signature": rb".*=",
    b"x-mailer": rb".",
}
_ADDRESSING = {b"from", b"to", b"subject"}


def mail_type(head: bytes, size: int) -> str | None:
    opening = _OPENING.match(head, 0, 1024)
    if not opening:
        return None
    blank = _BLANK_LINE.search(head, opening.end(), _HEADER_BYTES)
    if not _is_mail_header(head[opening.end() : blank.start() if blank else _HEADER_BYTES].lower()):
        return None
    may_hold_several = opening[1] and (size > len(head) or _NEXT_MESSAGE.search(head))
    return "application/mbox" if may_hold_several else "message/rfc822"


def _is_mail_header(block: bytes) -> bool:
    headers: dict[bytes, bytes] = dict(_HEADER.findall(block))
    written = {
        name
        for name in _WRITTEN_BY_SOFTWARE.keys() & headers.keys()
        if re.match(_WRITTEN_BY_SOFTWARE[name], headers[name])
    }
    addressing = _ADDRESSING & headers.keys()
    if written:
        return len(written) + len(addressing) >= 2 or headers.get(b"content-type", b"").startswith(b"multi")
    return (
        b"@" in headers.get(b"from", b"")
        and len(addressing) >= 2
        and (bool(_CLOCK.search(headers[b"date"])) if b"date" in headers else b"subject" in headers)
        and not _FOREIGN_LINE.search(block)
    )
