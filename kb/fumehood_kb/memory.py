"""The agent's side of the memory: it reads, and it adds. Concurrent calls share a round trip."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from pydantic import ValidationError

from fumehood_core.batching import Batcher
from fumehood_core.records import Answer, Correction
from fumehood_core.tenants import DEFAULT_TENANT
from fumehood_kb.link import Cursor, Link

LARGEST_PART_BYTES = 64 << 20

_RECALL = """
    (select sha256, recipe, run_id, answer::text, id from memory.answers
     where sha256 = any(string_to_array(%(hashes)s, ',')) and recipe = any(%(recipes)s))
    union all
    (select sha256, null, null, correction::text, id from corrections.corrections
     where sha256 = any(string_to_array(%(hashes)s, ',')) and tenant = %(tenant)s)
    order by id
"""
_RECALL_PARTS = """
    select distinct on (sha256, recipe, name) sha256, recipe, name, run_id, value
    from unnest(%s::text[], %s::text[], %s::text[]) as wanted (sha256, recipe, name)
    join memory.parts using (sha256, recipe, name)
    order by sha256, recipe, name, id desc
"""
_ADD_ANSWERS = "copy memory.answers (sha256, recipe, specialist, run_id, answer) from stdin"
_ADD_PARTS = "copy memory.parts (sha256, recipe, name, specialist, run_id, value) from stdin"


class PartKey(NamedTuple):
    sha256: str
    recipe: str
    name: str


@dataclass(slots=True)
class Recalled:
    """What is known of some bytes. Answers are by recipe."""

    answers: dict[str, Answer] = field(default_factory=dict)
    from_this_run: dict[str, Answer] = field(default_factory=dict)
    correction: Correction | None = None


class Memory:
    """With no URL it knows nothing and keeps nothing."""

    def __init__(self, url: str | None, run_id: str, tenant: str = DEFAULT_TENANT) -> None:
        self._tenant = tenant
        self._run_id = run_id
        self._reading = Link(url) if url else None
        self._writing = Link(url) if url else None
        self._part_reads = Batcher(self._read_parts, most=64)
        self._answer_writes = Batcher(partial(self._add, _ADD_ANSWERS))
        self._part_writes = Batcher(partial(self._add, _ADD_PARTS))

    async def recall(self, hashes: Sequence[str], recipes: list[str]) -> dict[str, Recalled]:
        known = {sha256: Recalled() for sha256 in hashes}
        wanted = {"hashes": ",".join(known), "recipes": recipes, "tenant": self._tenant}
        rows = await self._select(_RECALL, wanted) if known else []
        for sha256, recipe, run_id, document, _ in rows:
            recalled = known[sha256]
            if recipe is None:
                recalled.correction = Correction.model_validate_json(document)
                continue
            # An agent that was taken over may have added anything. Such a row is no answer.
            with suppress(ValidationError):
                recalled.answers[recipe] = Answer.model_validate_json(document)
                if run_id == self._run_id:
                    recalled.from_this_run[recipe] = recalled.answers[recipe]
        return known

    async def remember(self, sha256: str, recipe: str, specialist: str, answer: Answer) -> None:
        await self._answer_writes.submit((sha256, recipe, specialist, self._run_id, answer.model_dump_json()))

    async def recall_part(self, key: PartKey, *, this_run_only: bool = False) -> bytes | None:
        run_id, value = await self._part_reads.submit(key)
        return None if this_run_only and run_id != self._run_id else value

    async def remember_part(self, key: PartKey, value: bytes, specialist: str | None = None) -> None:
        if len(value) <= LARGEST_PART_BYTES:
            await self._part_writes.submit((*key, specialist, self._run_id, value))

    async def close(self) -> None:
        await self._answer_writes.flush()
        await self._part_writes.flush()
        for link in (self._reading, self._writing):
            if link:
                await link.close()

    async def _read_parts(self, keys: list[PartKey]) -> list[tuple[str | None, bytes | None]]:
        rows = await self._select(_RECALL_PARTS, [list(column) for column in zip(*keys, strict=True)])
        found = {row[:3]: row[3:] for row in rows}
        return [found.get(key, (None, None)) for key in keys]

    async def _select(self, query: str, parameters: Any) -> list[Any]:
        async def select(cursor: Cursor) -> list[Any]:
            await cursor.execute(query, parameters, binary=True)
            return await cursor.fetchall()

        return await self._reading.run(select) if self._reading else []

    async def _add(self, statement: str, rows: list[tuple[Any, ...]]) -> list[None]:
        async def add(cursor: Cursor) -> None:
            async with cursor.copy(statement) as copy:
                for row in rows:
                    await copy.write_row(row)

        if self._writing:
            await self._writing.run(add)
        return [None] * len(rows)
