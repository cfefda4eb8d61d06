"""What the sandbox gives back for one file. The agent trusts none of it until it fits these types."""

from typing import Annotated, Any, Literal

from pydantic import Field

from fumehood_core.shapes import Closed

ShortText = Annotated[str, Field(max_length=400)]
MOST_HEADINGS, LONGEST_HEADING = 10_000, 200
Heading = tuple[Annotated[int, Field(ge=1, le=9)], Annotated[str, Field(max_length=LONGEST_HEADING)]]
"""Its level, and its line as it stands in the text."""


class Measured(Closed):
    """The result of a `process_*` tool."""

    result: dict[str, Any]
    thumbnail: bytes | None = None
    """A small JPEG, for images and PDFs."""


class Page(Closed):
    """A PDF page, a slide or a sheet. A format without pages has one, with no number."""

    number: int | None
    text: str
    origin: Literal["text", "ocr", "unread"] = "text"
    """`unread`: the page is a picture, and OCR is not installed or was not asked for."""
    headings: list[Heading] = Field(default=[], max_length=MOST_HEADINGS)
    """In order, where the format marks them. They only guide the cutting of passages."""


class HiddenText(Closed):
    """Text that a person would not see. It is reported in the record and kept from the model."""

    reason: str = Field(max_length=40)
    page: int | None = None
    characters: int
    sample: str = Field(max_length=200)


class Extracted(Closed):
    """The result of `extract_text`."""

    pages: list[Page]
    hidden: list[HiddenText] = Field(default=[], max_length=100)
    thumbnail: bytes | None = None

    @property
    def text(self) -> str:
        """What `--keep-text` saves, and what evidence offsets count into."""
        return PAGE_BREAK.join(page.text for page in self.pages)


PAGE_BREAK = "\n\f"


class Picture(Closed):
    """One page or photo, re-encoded as a JPEG by `render_pages`."""

    page: int | None
    jpeg: bytes


class Member(Closed):
    """One file inside an archive or a mail. `unpack` lays their bytes end to end, in this order."""

    name: str = Field(max_length=1000)
    """For people only: no path is ever built from it."""
    bytes: int = Field(ge=0)
    problem: tuple[Literal["damaged", "needs_password", "unsupported_format"], ShortText] | None = None
    """A code and a message, where this member could not be unpacked. It then has no bytes."""
