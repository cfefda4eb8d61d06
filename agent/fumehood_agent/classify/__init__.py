"""Tells an item's kind from its bytes, never from its name.

This runs outside the sandbox, so it only matches signatures and reads names out of a container's
directory. It decompresses and decodes nothing, and the work on any file is bounded.
"""

from fumehood_agent.classify.mail import mail_type
from fumehood_agent.classify.markup import markup_format
from fumehood_agent.classify.ole import OLE_SIGNATURE, ole_format
from fumehood_agent.classify.refining import refined
from fumehood_agent.classify.signatures import is_netpbm, is_pdf_after_junk, is_tar, signed_format
from fumehood_agent.classify.source import ReadAt, Source
from fumehood_agent.classify.text import is_narrow_text, narrowed
from fumehood_agent.classify.zip import ZIP_SIGNATURES, zip_format
from fumehood_core.kinds import Kind


def classify(head: bytes, size: int, read_at: ReadAt) -> tuple[Kind, str]:
    """The kind and media type. `head` is the first MiB; `read_at(offset, count)` gives the rest."""
    return refined(_built_in(head, size, read_at), head, size)


def _built_in(head: bytes, size: int, read_at: ReadAt) -> tuple[Kind, str]:
    if is_tar(head):  # first, because a tar begins with a member's name, which may be any signature
        return "archive", "application/x-tar"
    if head.startswith(ZIP_SIGNATURES):
        return zip_format(Source(head, size, read_at))
    if head.startswith(OLE_SIGNATURE):
        return ole_format(Source(head, size, read_at))
    if signed := signed_format(head):
        return signed
    if is_netpbm(head, size):
        return "image", "image/x-portable-anymap"
    if media_type := mail_type(head, size):
        return "email", media_type
    if is_pdf_after_junk(Source(head, size, read_at)):
        return "pdf", "application/pdf"
    if is_narrow_text(head):
        return markup_format(head)
    if (text := narrowed(head, size)) is not None:
        return markup_format(text)
    return "binary", "application/octet-stream"
