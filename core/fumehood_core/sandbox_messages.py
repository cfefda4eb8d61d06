"""What passes between the sandbox and its client.

1. `POST /blobs` takes files end to end, their sizes in a header, and answers with an `Uploaded` a line.
2. A tool takes `Order`s and answers with a `Reply` a line. Calling it uses the handles up.
3. Where a reply is slow or large, its line says `at_door`. `GET /blobs/<handle>` waits for it, and
   answers with the reply, its size in a header, and then the bytes of any members.
"""

from typing import Literal

from pydantic import Field, ValidationError

from fumehood_core.errors import ItemError
from fumehood_core.kinds import EXTRACT_TOOL, RENDER_TOOL, UNPACK_TOOL, Kind
from fumehood_core.limits import Limits
from fumehood_core.parsed import Extracted, Measured, Member, Picture
from fumehood_core.plugins.catalogue import measuring_tools
from fumehood_core.shapes import Closed

MIB = 1 << 20
SIZES_HEADER = "x-fumehood-sizes"
REPLY_BYTES_HEADER = "x-fumehood-reply-bytes"
BATCH_FILES = 256
MOST_UPLOAD_BYTES = 4096 * MIB

FailureCode = Literal[
    "damaged",
    "needs_password",
    "unsupported_format",
    "entities_refused",
    "image_too_large",
    "text_too_large",
    "too_many_members",
    "unpacked_too_large",
    "parse_timeout",
    "parse_memory",
    "parser_crashed",
    "reply_malformed",
    "unknown_handle",
]
PASSING = ("parse_timeout", "parse_memory", "parser_crashed", "reply_malformed", "unknown_handle")
"""These may depend on the machine and its load, so a later run tries again."""


class Uploaded(Closed):
    handle: str = Field(pattern=r"^[0-9a-f]{32}$")
    sha256: str


class Order(Closed):
    """One file in a tool call."""

    handle: str = Field(description="From the upload door.")
    kind: Kind = "binary"
    ocr: bool = Field(False, description="For extract_text: read pages that are pictures.")
    pages: list[int] | None = Field(None, description="For render_pages: counted from 1. All, if left out.")
    members_left: int | None = Field(None, description="For unpack: what remains of limits.members.")
    bytes_left: int | None = Field(None, description="For unpack: what remains of limits.unpacked_mib.")


class Failure(Closed):
    code: FailureCode
    message: str = Field(max_length=400)

    def as_error(self) -> ItemError:
        return ItemError(self.code, self.message, lasting=self.code not in PASSING)


class Reply(Closed):
    """Exactly one field is set."""

    failure: Failure | None = None
    measured: Measured | None = None
    extracted: Extracted | None = None
    pictures: list[Picture] | None = None
    members: list[Member] | None = None
    at_door: bool = False

    def line(self) -> bytes:
        return self.model_dump_json(exclude_defaults=True).encode()


def failed(code: FailureCode, message: str) -> Reply:
    return Reply(failure=Failure(code=code, message=message))


AT_DOOR = '{"at_door":true}'
_FIELDS = {EXTRACT_TOOL: "extracted", RENDER_TOOL: "pictures", UNPACK_TOOL: "members"}


def most_reply_bytes(tool: str, limits: Limits) -> int:
    """Twice the text, for JSON's escapes."""
    return MIB if tool in measuring_tools() else (2 * limits.text_mib + 1) * MIB


def accept(tool: str, untrusted_reply: bytes | bytearray | str) -> Reply:
    """Gives a failure, or the one sort of result that `tool` has."""
    try:
        reply = Reply.model_validate_json(untrusted_reply)
        if reply.measured and tool in measuring_tools():
            measuring_tools()[tool].result.model_validate(reply.measured.result, strict=True)
        if len(fields := reply.model_fields_set) == 1:
            (field,) = fields
            if field in ("failure", _FIELDS.get(tool, "measured")) and getattr(reply, field) is not None:
                return reply
    except ValidationError:
        pass
    return failed("reply_malformed", f"The parser's reply is not a result of {tool}.")
