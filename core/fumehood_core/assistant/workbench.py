"""The arguments of the built-in tools, and the request that has the host run one.

A model reads these docstrings and descriptions.
"""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from fumehood_core.assistant.channel import Request
from fumehood_core.shapes import Closed

AT_ONCE = 4

Name = Annotated[str, Field(max_length=4096)]
Item = Annotated[Name, Field(description="A file's ID, which is its path in the input.")]
Items = Annotated[
    list[Name], Field(max_length=1000, description='IDs of files or folders. "." is the whole input.')
]
Text = Annotated[str, Field(max_length=1 << 20)]


class Call(Closed):
    tool: ClassVar[str]

    def named(self) -> list[str]:
        """What is to be copied into the box."""
        given = dict(self)
        return [*given.get("items", ()), *(given[name] for name in ("item", "other") if given.get(name))]


class ListFiles(Call):
    """List the input files below a folder, with their IDs and sizes."""

    tool = "list_files"
    folder: Name = "."
    pattern: str = Field("*", max_length=200, description="For names or IDs, such as *.csv.")
    skip: int = Field(0, ge=0, le=1 << 40, description="To go on with a long list.")


class ReadFile(Call):
    """Read a text file as it is stored. For a PDF, an Office file or a mail's attachment, use read_item."""

    tool = "read_file"
    item: Item
    first_line: int = Field(1, ge=1, le=1 << 40)
    lines: int = Field(400, ge=1, le=1 << 40)


class SearchFiles(Call):
    """Find the lines of text files that match a regular expression."""

    tool = "search_files"
    pattern: Name
    items: Items = ["."]
    match_case: bool = False


class Shell(Call):
    """Run a bash command in a throwaway folder that holds copies of `items`, under their IDs.

    There is no network, and nothing is kept between calls. Write only there or in $TMPDIR.
    """

    tool = "shell"
    command: str = Field(max_length=30_000)
    items: Items = []


class Python(Call):
    """Run Python in a throwaway folder that holds copies of `items`, under their IDs. Print the result.

    There is no network, and nothing is kept between calls. Write only there or in $TMPDIR.
    """

    tool = "python"
    code: str = Field(max_length=30_000)
    items: Items = []


class EditFile(Call):
    """Replace some text in a copy of a file, and show the diff. The input itself never changes."""

    tool = "edit_file"
    item: Item
    old: Text = Field(min_length=1)
    new: Text
    everywhere: bool = Field(False, description="Without this, `old` must occur just once.")


class DiffFiles(Call):
    """Show how two text files differ."""

    tool = "diff_files"
    item: Item
    other: Item


class Archive(Call):
    """List an archive (zip, tar, 7z, rar), extract one member of it, or create a zip of some items."""

    tool = "archive"
    action: Literal["list", "extract", "create"]
    items: Items = Field(min_length=1, description="The archive's ID; to create one, what goes into it.")
    member: Name | None = Field(None, description="The name to extract, as `list` shows it.")


class GitHistory(Call):
    """Show the log of a git repository in the input, or what one commit changed."""

    tool = "git_history"
    repository: Name = Field(".", description="The folder that holds .git.")
    action: Literal["log", "show"] = "log"
    revision: str = Field("HEAD", max_length=200, pattern=r"^\w[\w./~^-]*$")
    path: Name | None = Field(None, description="Only this file or folder of the repository.")
    limit: int = Field(30, ge=1, le=1000)


class ConvertImage(Call):
    """Convert a copy of an image, upright and without its metadata, and describe the result."""

    tool = "convert_image"
    item: Item
    format: Literal["png", "jpeg", "webp", "gif", "tiff", "bmp"]
    longest_side: int | None = Field(None, ge=1, le=100_000, description="Shrink it to so many pixels.")


class SystemFacts(Call):
    """The time, the kind of machine, the programs that shell can run, and the limits of a call."""

    tool = "system_facts"


class SaveFile(Call):
    """Keep a file for the user. Give its `content`; or, to keep what edit_file, convert_image or archive
    makes, give that tool's arguments under its name."""

    tool = "save_file"
    name: Name = Field(description="Such as notes/summary.md.")
    content: Text | None = None
    edit_file: EditFile | None = None
    convert_image: ConvertImage | None = None
    archive: Archive | None = None
    overwrite: bool = Field(False, description="Only if the user wants a saved file replaced.")

    @property
    def recipe(self) -> Call | None:
        return self.edit_file or self.convert_image or self.archive

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.content, self.edit_file, self.convert_image, self.archive].count(None) != 3:
            raise ValueError("give exactly one of content, edit_file, convert_image and archive")
        return self


CALLS = {shape.tool: shape for shape in Call.__subclasses__()}


class UseTool(Request[str]):
    tenant: str
    tool: str
    arguments: str
    """As JSON."""
    permitted: dict[str, str] | None
    """Under a policy's filters, the only files that exist: each ID, and the hash that its row describes."""
