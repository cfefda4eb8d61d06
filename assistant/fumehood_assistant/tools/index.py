"""The tools that read the index. Each loads it only when it is called."""

from collections.abc import Sequence

from pydantic import Field

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.showing import passage_block, safe_cut
from fumehood_assistant.table.guide import GUIDE
from fumehood_assistant.tools.tool import Tool
from fumehood_core.assistant.answering import Cell, TableQuery
from fumehood_core.assistant.conditions import Condition
from fumehood_core.assistant.searching import LONGEST_QUERY, Query
from fumehood_core.shapes import Closed
from fumehood_core.strings import first_few

CHARACTERS_AT_ONCE = 12_000
FILES_NAMED = 20
UNREAD = "(This page is a picture, and its text was not read.)"


class SearchArguments(Closed):
    query: str = Field(min_length=1, max_length=LONGEST_QUERY, description="Words, or a question.")
    where: list[Condition] = Field(
        default_factory=list, description="Tests on the table's columns, such as kind."
    )
    limit: int = Field(5, ge=1, le=10)


class ReadArguments(Closed):
    id: str = Field(description="The item's ID, as a search or the table gives it.")
    page: int | None = Field(None, description="The page to start at.")
    offset: int = Field(0, ge=0, description="Characters to skip on that page.")


async def _search(context: Context, arguments: SearchArguments) -> str:
    from fumehood_assistant.search.finding import search

    hits = await search(context, Query(text=arguments.query, where=arguments.where, limit=arguments.limit))
    blocks = [passage_block(number, hit.id, hit.page, hit.text) for number, hit in enumerate(hits, 1)]
    return "\n\n".join(blocks) or "No passage was found."


async def _read_item(context: Context, arguments: ReadArguments) -> str:
    from fumehood_assistant.search.catalog import pages

    every = await pages(context, arguments.id)
    wanted = [page for page in every if (page.number or 1) >= (arguments.page or 1)]
    if every and not wanted:
        raise Refusal(400, "no_such_page", f"The item's last page is {every[-1].number or 1}.")
    blocks, room, offset = list[str](), CHARACTERS_AT_ONCE, arguments.offset
    for page in wanted:
        start, end = (safe_cut(context, page.text, at) for at in (offset, offset + max(room, 0)))
        if room > 0:
            text = UNREAD if page.origin == "unread" else page.text[start:end]
            blocks.append(passage_block(len(blocks) + 1, arguments.id, page.number, text))
        if room <= 0 or end < len(page.text):
            return "\n\n".join(
                [*blocks, f"There is more: read on with page {page.number or 1}, offset {end}."]
            )
        room, offset = room - len(blocks[-1]), 0
    return "\n\n".join(blocks) or "The item has no text."


async def _query_table(context: Context, query: TableQuery) -> str:
    from fumehood_assistant.table.columns import describe_columns
    from fumehood_assistant.table.querying import run_query

    if query == TableQuery():
        return await describe_columns(context) or "The table has no rows."
    result = await run_query(context, query)
    counted = first_few(result.files, FILES_NAMED, result.total_files)
    # The notes come first, so that whatever shortens a long result keeps them.
    lines = [f"Files counted: {result.total_files} ({counted}).", *result.notes, "", _line(result.columns)]
    room = CHARACTERS_AT_ONCE
    for shown, line in enumerate(map(_line, result.rows)):
        if (room := room - len(line)) < 0:
            lines.append(f"Only {shown} of {result.total_rows} rows fit here. Select fewer columns or rows.")
            break
        lines.append(line)
    return "\n".join(lines)


def _line(cells: Sequence[Cell]) -> str:
    """A cell cannot start another cell or row."""
    return " | ".join(
        "null" if cell is None else " ".join(str(cell).replace("|", "¦").split()) for cell in cells
    )


SEARCH = Tool(
    "search",
    "Searches the user's files by words and meaning. Gives passages, each with its item's ID and page.",
    SearchArguments,
    _search,
    effect="reads",
)
READ_ITEM = Tool(
    "read_item",
    "Reads one item's text, a stretch at a time. Says how to read on, if there is more.",
    ReadArguments,
    _read_item,
    effect="reads",
)
QUERY_TABLE = Tool(
    "query_table",
    "Sums, counts, ranks or lists rows of the table that has a row for every file, with its fields. "
    "Use it and never add up yourself. Pass its notes on to the user. "
    f"With no arguments it lists the columns.\n{GUIDE}",
    TableQuery,
    _query_table,
    effect="reads",
)
