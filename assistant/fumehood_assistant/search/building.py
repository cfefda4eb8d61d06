"""Brings a tenant's index into line with the texts that the agent gathered, paying only for new passages."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any

import numpy as np

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.search.layout import FAULTS, FORMAT, State, damaged, folder_of, read_state
from fumehood_assistant.search.rows import own_column, table_of
from fumehood_assistant.search.store import Store
from fumehood_assistant.search.vectors import unit_vectors
from fumehood_core.assistant.searching import Tally, Update
from fumehood_core.errors import SetupError
from fumehood_core.output import OutputFolder
from fumehood_core.texts import TEXTS, Text

TEXTS_A_CALL = 64
CALLS_AT_ONCE = 4
SAVE_SECONDS = 3
"""The most paid work that a kill can lose, besides the calls under way."""
UNSAVED_CHARACTERS = 8 << 20


async def update(context: Context, request: Update) -> AsyncIterator[Tally]:
    folder, model = folder_of(context), context.zone.plan.embedding
    before = None if request.rebuild else read_state(folder)
    kept = before if before and (before.format, before.identity) == (FORMAT, model.identity) else None
    state = kept or State(generation=secrets.token_hex(8), model=model.model, identity=model.identity)
    try:
        store = await Store.open(folder, state, new=not kept)
        with OutputFolder(request.texts) as gathered:
            build = _Build(context, request, store, gathered)
            if before and before.identity != model.identity:
                build.replaced_model = before.model
            async for tally in build.run(is_new=not kept):
                yield tally
    except FAULTS as error:
        if "No space left" in str(error) or "quota exceeded" in str(error):
            raise SetupError("The disk is full. Free some space, then run `fumehood index`.") from error
        if kept:
            raise damaged() from error
        raise


class _Build:
    def __init__(self, context: Context, request: Update, store: Store, gathered: OutputFolder) -> None:
        self.replaced_model: str | None = None
        self._context, self._request, self._store, self._gathered = context, request, store, gathered
        self._keys: set[int] = set()
        self._waiting: dict[int, str] = {}
        self._embedded: dict[int, str] = {}
        self._vectors: list[np.ndarray] = []
        self._texts: list[dict[str, Any]] = []
        self._paid_for = self._unsaved_characters = 0
        self._saved_at = time.monotonic()

    async def run(self, *, is_new: bool) -> AsyncIterator[Tally]:
        store, recipe = self._store, self._request.recipe
        rows = table_of(self._gathered.records(), self._request.declared)
        present, recipes = set(rows[own_column(rows, "sha256")].to_pylist()), await store.recipes()
        held = {sha256 for sha256 in recipes if sha256 in present and recipes[sha256] == recipe}
        store.write_rows(rows)
        if not is_new:  # a new generation replaces the old once its model has answered
            store.publish()
        await store.delete("texts", "sha256", recipes.keys() - held)
        self._keys = await store.keys()
        try:
            for text in self._new_texts(present - held):
                async for _ in self._take(text):
                    yield Tally(passages=len(self._keys), embedded=self._paid_for)
            await self._embed()
        except Refusal as refusal:
            await self._save()
            if self._paid_for:
                await store.tidy()
            raise SetupError(f"{refusal} What was embedded is kept: `fumehood index` goes on.") from refusal
        await self._save()
        unused = self._keys - await store.keys_in_use()
        await store.delete("passages", "key", unused)
        await store.tidy()
        yield Tally(
            passages=len(self._keys) - len(unused),
            embedded=self._paid_for,
            removed=len(unused),
            replaced_model=self.replaced_model,
        )

    def _new_texts(self, wanted: set[str]) -> Iterator[Text]:
        with open(self._gathered.open_file(TEXTS)[0], "rb") as lines:
            for text in map(Text.model_validate_json, lines):
                if text.sha256 in wanted:
                    wanted.remove(text.sha256)
                    yield text

    async def _take(self, text: Text) -> AsyncIterator[None]:
        """Yields after each round of calls."""
        from fumehood_assistant.search.passages import passages_of  # it loads LangChain

        pages: dict[int, int | None] = {}
        for passage in passages_of(text):
            pages.setdefault(passage.key, passage.page)
            if passage.key not in self._keys:
                self._keys.add(passage.key)
                self._waiting[passage.key] = passage.text
            if len(self._waiting) == TEXTS_A_CALL * CALLS_AT_ONCE:
                await self._embed()
                if time.monotonic() - self._saved_at > SAVE_SECONDS:
                    await self._save()
                yield
        # Whoever shows a page redacts its text alone.
        kept = text.model_dump_json(exclude={"pages": {"__all__": {"headings"}}})
        row = {"sha256": text.sha256, "recipe": self._request.recipe, "json": kept}
        self._texts.append(row | {"keys": list(pages), "numbers": list(pages.values())})
        self._unsaved_characters += len(row["json"])
        if self._unsaved_characters > UNSAVED_CHARACTERS:
            await self._save()

    async def _embed(self) -> None:
        """A call that fails does not lose the others of its round."""
        waiting, dimensions = list(self._waiting.items()), await self._store.dimensions()
        batches = [dict(waiting[at : at + TEXTS_A_CALL]) for at in range(0, len(waiting), TEXTS_A_CALL)]
        calls = [unit_vectors(self._context, list(batch.values()), dimensions) for batch in batches]
        outcomes = await asyncio.gather(*calls, return_exceptions=True)
        for batch, vectors in zip(batches, outcomes, strict=True):
            if isinstance(vectors, np.ndarray):
                self._embedded |= batch
                self._vectors.append(vectors)
                self._paid_for += len(batch)
                self._waiting = {key: text for key, text in self._waiting.items() if key not in batch}
        for failure in (each for each in outcomes if isinstance(each, BaseException)):
            raise failure

    async def _save(self) -> None:
        """A text is recorded once all its passages are, so one that is recorded needs no more work."""
        if self._embedded:
            await self._store.add_passages(self._embedded, np.concatenate(self._vectors))
        if whole := [text for text in self._texts if self._waiting.keys().isdisjoint(text["keys"])]:
            await self._store.add_texts(whole)
        if self._paid_for:
            self._store.publish()
        self._texts = [text for text in self._texts if not self._waiting.keys().isdisjoint(text["keys"])]
        self._embedded, self._vectors, self._unsaved_characters = {}, [], 0
        self._saved_at = time.monotonic()
