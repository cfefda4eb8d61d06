"""Writes a tenant's index. The host lets one process at a time do so."""

import secrets
import shutil
import warnings
from collections.abc import Collection
from datetime import timedelta
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from fumehood_assistant.search.lance import FTS, AsyncConnection, AsyncTable, IvfRq, col, connect_async
from fumehood_assistant.search.layout import ROWS, State
from fumehood_assistant.search.words import words_of
from fumehood_core.assistant.searching import INDEX_STATE
from fumehood_core.folders import PARTIAL_PREFIX, Folder

QUANTISED_FROM = 4096
"""From this many passages on, a search scans a copy of the vectors with five bits a dimension."""
DELETED_AT_ONCE = 20_000

_TEXTS = pa.schema(
    {
        "sha256": pa.string(),
        "recipe": pa.string(),
        "keys": pa.list_(pa.int64()),
        "numbers": pa.list_(pa.int32()),
        "json": pa.large_string(),
    }
)


class Store:
    def __init__(
        self, folder: Path, state: State, tables: dict[str, AsyncTable], database: AsyncConnection
    ) -> None:
        self.state = state
        self._folder, self._tables, self._database = folder, tables, database

    @classmethod
    async def open(cls, folder: Path, state: State, *, new: bool) -> Self:
        database = await connect_async(folder / state.generation)
        if new:
            await database.create_table("texts", schema=_TEXTS)
        names = (
            ["texts", "passages"] if (folder / state.generation / "passages.lance").exists() else ["texts"]
        )
        return cls(folder, state, {name: await database.open_table(name) for name in names}, database)

    def publish(self, **changes: object) -> None:
        """Makes this generation the index, and deletes any other."""
        self.state = self.state.model_copy(update={**changes, "revision": secrets.token_hex(8)})
        with Folder(self._folder) as folder:
            folder.write(INDEX_STATE, self.state.model_dump_json().encode())
            for name, is_folder in folder.entries(""):
                if is_folder and name != self.state.generation:
                    shutil.rmtree(self._folder / name)

    def write_rows(self, rows: pa.Table) -> None:
        for draft in (self._folder / self.state.generation).glob(f"{PARTIAL_PREFIX}*"):  # left by a kill
            draft.unlink()
        with (
            Folder(self._folder / self.state.generation) as folder,
            folder.replacing(ROWS) as file,
            pa.ipc.new_file(file, rows.schema) as writer,
        ):
            writer.write(rows)

    async def recipes(self) -> dict[str, str]:
        """By hash."""
        found = await self._tables["texts"].query().select(["sha256", "recipe"]).to_arrow()
        return dict(zip(found["sha256"].to_pylist(), found["recipe"].to_pylist(), strict=True))

    async def keys(self) -> set[int]:
        if not (table := self._tables.get("passages")):
            return set()
        return set((await table.query().select(["key"]).to_arrow())["key"].to_pylist())

    async def keys_in_use(self) -> set[int]:
        found = await self._tables["texts"].query().select(["keys"]).to_arrow()
        return set(found["keys"].combine_chunks().flatten().to_pylist())

    async def add_texts(self, texts: list[dict[str, Any]]) -> None:
        await self._tables["texts"].add(pa.Table.from_pylist(texts, _TEXTS))

    async def add_passages(self, texts: dict[int, str], vectors: np.ndarray) -> None:
        added = pa.table(
            {
                "key": pa.array(texts, pa.int64()),
                "text": list(texts.values()),
                "words": [words_of(text) for text in texts.values()],
                "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1]),
            }
        )
        if table := self._tables.get("passages"):
            await table.add(added)
        else:
            self._tables["passages"] = await self._database.create_table("passages", added)
            await self.index()

    async def dimensions(self) -> int | None:
        table = self._tables.get("passages")
        return (await table.schema()).field("vector").type.list_size if table else None

    async def delete(self, name: str, column: str, values: Collection[str] | Collection[int]) -> None:
        listed: list[str | int] = [*values]
        if listed:
            self.publish(erasing=True)
        for start in range(0, len(listed), DELETED_AT_ONCE):
            await self._tables[name].delete(col(column).isin(listed[start : start + DELETED_AT_ONCE]))

    async def index(self) -> None:
        """An index keeps traces of deleted rows, so after a deletion it is made afresh."""
        if not (table := self._tables.get("passages")):
            return
        indices, erasing = (
            {each.columns[0]: each.name for each in await table.list_indices()},
            self.state.erasing,
        )
        if erasing or "words" not in indices:
            await table.create_index("words", config=FTS(max_token_length=80), replace=True)
        if await table.count_rows() < QUANTISED_FROM:
            if "vector" in indices:
                await table.drop_index(indices["vector"])
        elif erasing or "vector" not in indices:
            # One partition: every vector is looked at, and no clusters go stale as files change.
            quantised = IvfRq("dot", num_partitions=1, num_bits=5, target_partition_size=1 << 24)
            await table.create_index("vector", config=quantised, replace=True)

    async def tidy(self) -> None:
        """Brings the indices up to date, and takes deleted text off the disk."""
        if self.state.erasing:
            await self._optimize()
        await self.index()
        await self._optimize()
        self.publish(erasing=False)

    async def _optimize(self) -> None:
        warnings.filterwarnings("ignore", r"optimize\(cleanup_older_than=0\)")  # our readers try again
        for table in self._tables.values():
            await table.optimize(
                cleanup_older_than=timedelta(0),
                delete_unverified=True,
                compaction_options={
                    "materialize_deletions_threshold": 0,
                    "target_rows_per_fragment": 8192,
                    "batch_size": 256,
                    "num_threads": 1,
                },
            )
