"""The rows and pages that a caller may see. Nothing here is redacted."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.search.filtering import matching
from fumehood_assistant.search.rows import own_column
from fumehood_assistant.search.snapshot import Snapshot, reading
from fumehood_core.assistant.conditions import Condition
from fumehood_core.parsed import Page
from fumehood_core.strings import encodable


async def rows(context: Context, where: Sequence[Condition] = ()) -> pa.Table:
    """A row for each row of results.csv, in typed columns."""

    async def read(snapshot: Snapshot) -> pa.Table:
        table = snapshot.rows
        if context.policy.filters:
            table = _with_visible_originals(table.filter(_permitted(context, table)))
        return table.filter(matching(table, where))

    return await reading(context, read)


async def pages(context: Context, item_id: str) -> list[Page]:
    """No pages for an item without text."""

    async def read(snapshot: Snapshot) -> list[Page]:
        table = snapshot.rows
        is_it = pc.equal(table["id"], encodable(item_id))
        found = table.filter(pc.and_(is_it, readable(context, table)))
        if not len(found):
            raise Refusal(404, "no_such_item", "The index has no item with that ID. A search gives the IDs.")
        sha256 = found[own_column(found, "sha256")][0].as_py()
        return await (await snapshot.places()).pages(sha256) if sha256 else []

    return await reading(context, read)


def readable(context: Context, table: pa.Table) -> pa.Array:
    """For each row, whether its item's text may be read. That shows all its rows, so all must pass."""
    permitted = _permitted(context, table)
    if not permitted.false_count:
        return permitted
    ids = table["id"].combine_chunks()
    return pc.invert(pc.is_in(ids, ids.filter(pc.invert(permitted))))


def _permitted(context: Context, table: pa.Table) -> pa.Array:
    try:
        return matching(table, context.policy.filters)
    except Refusal as misfit:
        raise Refusal(
            403,
            "filter_misfit",
            "A filter of your policy names a column that the table lacks, or a value of another type, so "
            "nothing is shown. Mend assistant/policies.yaml, or run the pipeline that extracts the field.",
        ) from misfit


def _with_visible_originals(table: pa.Table) -> pa.Table:
    """A copy must neither name an original that is filtered out, nor drop out of a sum for its sake."""
    first: dict[str, str] = {}
    pairs = list(zip(table["id"].to_pylist(), table[own_column(table, "sha256")].to_pylist(), strict=True))
    for item_id, sha256 in sorted(pair for pair in pairs if pair[1]):
        first.setdefault(sha256, item_id)
    originals = [None if first.get(sha256) == item_id else first.get(sha256) for item_id, sha256 in pairs]
    place = table.column_names.index("duplicate_of")
    return table.set_column(place, "duplicate_of", pa.array(originals, pa.string()))
