"""Which items hold which passages. A passage is known by its row ID in the Lance table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fumehood_assistant.search.lance import AsyncTable, col, connect_async
from fumehood_assistant.search.rows import own_column
from fumehood_core.parsed import Page
from fumehood_core.texts import Text

MOST_HOLDERS = 100


@dataclass(frozen=True)
class Places:
    texts: AsyncTable
    passages: AsyncTable | None
    dimensions: int | None
    stored: int
    """Passages in the table, with any that an unfinished update left."""
    ids: pa.Array
    text_of_row: np.ndarray
    """For each row of the table, the number of its text, or -1."""
    text_count: int
    passage: np.ndarray
    """For each place, in order of this. Likewise `text` and `page`."""
    text: np.ndarray
    page: pa.Array

    @classmethod
    async def open(cls, generation: Path, rows: pa.Table) -> Self:
        database = await connect_async(generation)
        texts = await database.open_table("texts")
        held = await texts.query().select(["sha256", "keys", "numbers"]).to_arrow()
        keys, pages = (held[name].combine_chunks() for name in ("keys", "numbers"))
        passages, dimensions = None, None
        stored = pa.table({"key": pa.array([], pa.int64()), "_rowid": pa.array([], pa.uint64())})
        if len(keys.flatten()):
            passages = await database.open_table("passages")
            dimensions = (await passages.schema()).field("vector").type.list_size
            stored = await passages.query().select(["key"]).with_row_id().to_arrow()
        places = pa.table(
            {
                "passage": stored["_rowid"].take(pc.index_in(keys.flatten(), stored["key"])).cast(pa.int64()),
                "text": pc.list_parent_indices(keys),
                "page": pages.flatten(),
            }
        ).sort_by("passage")
        if places["passage"].null_count:
            raise LookupError("a text's passages are missing")
        return cls(
            texts=texts,
            passages=passages,
            dimensions=dimensions,
            stored=len(stored),
            ids=rows["id"].combine_chunks(),
            text_of_row=pc.index_in(rows[own_column(rows, "sha256")], held["sha256"])
            .fill_null(-1)
            .to_numpy(),
            text_count=len(held),
            passage=places["passage"].to_numpy(),
            text=places["text"].to_numpy(),
            page=places["page"].combine_chunks(),
        )

    def passages_in(self, rows: np.ndarray) -> np.ndarray:
        """In order. `rows` says of each row whether it counts."""
        counts = np.zeros(self.text_count + 1, bool)  # the last stands for no text
        counts[self.text_of_row[rows]] = True
        found = self.passage[counts[self.text]]
        return np.compress(np.diff(found, prepend=-1) != 0, found)

    def holders(self, passage: int, rows: np.ndarray) -> list[tuple[str, int | None]]:
        """The items that hold it, in order of ID, each with the first page that does."""
        first, last = np.searchsorted(self.passage, [passage, passage + 1])
        pages = dict(zip(self.text[first:last].tolist(), self.page[first:last].to_pylist(), strict=True))
        holding = np.flatnonzero(np.isin(self.text_of_row, self.text[first:last]) & rows)
        texts = dict(zip(self.ids.take(holding).to_pylist(), self.text_of_row[holding].tolist(), strict=True))
        return [(item_id, pages[texts[item_id]]) for item_id in sorted(texts)[:MOST_HOLDERS]]

    async def pages(self, sha256: str) -> list[Page]:
        found = await self.texts.query().where(col("sha256") == sha256).select(["json"]).to_list()
        return Text.model_validate_json(found[0]["json"]).pages if found else []
