"""What an update pays for, keeps and erases."""

import asyncio
import random

import pytest

from fumehood_assistant.errors import Refusal
from fumehood_assistant.search import building, catalog, store, vectors
from fumehood_assistant.search.finding import search
from fumehood_assistant.search.lance import connect_async
from fumehood_assistant.search.layout import folder_of, read_state
from fumehood_assistant.search.store import Store
from fumehood_core.assistant.searching import Query
from fumehood_core.errors import SetupError
from support.indexed import indexed, update_with


async def ids(context, text, **options):
    return [hit.id for hit in await search(context, Query(text=text, **options))]


def files_with(context, word):
    return [path for path in folder_of(context).rglob("*") if path.is_file() and word in path.read_bytes()]


def change_model(zone, **changes):
    zone.plan = zone.plan.model_copy(update={"embedding": zone.plan.embedding.model_copy(update=changes)})


async def test_only_new_passages_are_embedded(zone):
    context = await indexed(zone, {})
    assert await ids(context, "one") == []
    assert (await update_with(context, {"a": ["one", "two", "one"], "b": "two"})).embedded == 2
    assert (
        await update_with(context, {"moved": ["one", "two", "one"], "b": "two"}, recipe="new")
    ).embedded == 0
    assert await ids(context, "one") == ["moved"]
    tally = await update_with(context, {"moved": ["three", "two"]})
    assert (tally.passages, tally.embedded, tally.removed) == (2, 1, 1)
    assert await ids(context, "one") == []
    assert (await update_with(context, {"moved": ["three", "two"]}, rebuild=True)).embedded == 2
    assert (await update_with(context, {})).removed == 2
    assert await ids(context, "two") == []


async def test_deleted_text_leaves_the_disk_even_after_an_update_that_died(zone, monkeypatch):
    others = {f"n{number}": f"number {number}" for number in range(30)}
    context = await indexed(zone, others | {"qzjxname": "qzjxword"})
    assert len(files_with(context, b"qzjx")) >= 3
    word_indices = list(folder_of(context).rglob("_indices/*"))  # compressed, so no word shows in them
    assert word_indices
    with monkeypatch.context() as dying:
        dying.setattr(Store, "tidy", None)
        with pytest.raises(TypeError):
            await update_with(context, others)
    assert await ids(context, "qzjxword", by="words") == []
    await update_with(context, others)
    assert files_with(context, b"qzjx") == []
    assert not [path for folder in word_indices for path in folder.rglob("*")]
    database = await connect_async(folder_of(context) / read_state(folder_of(context)).generation)
    assert len(await (await database.open_table("passages")).list_versions()) == 1


async def test_another_model_never_meets_the_old_vectors(zone):
    context = await indexed(zone, {"a": "one"})
    first = zone.plan.embedding
    change_model(zone, identity="other", model="absent")
    with pytest.raises(Refusal, match="another embedding model"):
        await ids(context, "one")
    with pytest.raises(SetupError, match="absent"):
        await update_with(context, {"a": "one"})
    assert read_state(folder_of(context)).identity == first.identity
    assert await ids(context, "one", by="words") == ["a"]
    change_model(zone, model=first.model)
    tally = await update_with(context, {"a": "one"})
    assert (tally.embedded, tally.replaced_model) == (1, "mock-embed")
    assert await ids(context, "one") == ["a"]
    assert len(list(folder_of(context).iterdir())) == 2


async def test_a_spent_budget_keeps_what_was_paid_for(zone, monkeypatch):
    embed, calls = building.unit_vectors, iter(range(99))

    async def until_spent(*arguments):
        if next(calls) >= 3:
            raise Refusal(402, "budget", "The budget is spent.")
        return await embed(*arguments)

    context, texts = await indexed(zone, {}), {f"{number:02}": f"word{number}" for number in range(20)}
    with monkeypatch.context() as poor:
        poor.setattr(building, "TEXTS_A_CALL", 2)
        poor.setattr(building, "unit_vectors", until_spent)
        with pytest.raises(SetupError, match=r"spent\. What was embedded is kept"):
            await update_with(context, texts)
    assert await ids(context, "word5", by="words") == ["05"]
    assert (await update_with(context, texts)).embedded == 14


@pytest.mark.slow
async def test_a_passage_that_is_too_long_for_the_model_is_still_indexed(zone, monkeypatch):
    embed = vectors.embed_array

    async def short_only(context, texts):
        if max(map(len, texts)) > 200:
            raise Refusal(400, "prompt_too_long", "Too long.")
        return await embed(context, texts)

    monkeypatch.setattr(vectors, "embed_array", short_only)
    context = await indexed(zone, {"a": "one", "long": "two " * 150 + "end", "c": "three"})
    assert await ids(context, "two", by="meaning") == await ids(context, "end", by="words") == ["long"]
    assert await ids(context, "three", by="meaning") == ["c"]


@pytest.mark.slow
async def test_vectors_of_any_length_are_indexed_but_not_of_two(zone, monkeypatch):
    embed, length = vectors.embed_array, 250

    async def shortened(context, texts):
        return (await embed(context, texts))[:, :length]

    monkeypatch.setattr(vectors, "embed_array", shortened)
    monkeypatch.setattr(store, "QUANTISED_FROM", 300)
    context = await indexed(zone, {"many": [f"n{number}" for number in range(300)], "a": "one two"})
    assert (await ids(context, "one two", by="meaning"))[0] == "a"
    await update_with(context, {"a": "one two"})
    assert await ids(context, "one two", by="meaning") == ["a"]
    length = 100
    with pytest.raises(Refusal, match="another length"):
        await ids(context, "one")


@pytest.mark.slow
async def test_a_damaged_index_names_its_fix(zone):
    context = await indexed(zone, {"a": "one"})
    for path in folder_of(context).rglob("data/*.lance"):
        path.write_bytes(b"damaged")
    for use in (ids(context, "one"), update_with(context, {"a": "one"})):
        with pytest.raises(Refusal, match="`fumehood index --rebuild`"):
            await use
    await update_with(context, {"a": "one"}, rebuild=True)
    assert await ids(context, "one") == ["a"]


@pytest.mark.slow
async def test_readers_go_on_while_the_index_changes(zone):
    context, chance = await indexed(zone, {"kept": "steady"}), random.Random(0)

    async def change():
        for _ in range(8):
            texts = {f"n{number}": f"passing {number}" for number in chance.sample(range(30), 10)}
            await update_with(context, texts | {"kept": "steady"}, rebuild=chance.random() < 0.3)

    changing, reads = asyncio.create_task(change()), 0
    while not changing.done():
        assert await ids(context, "steady", by="words") == ["kept"]
        assert (await catalog.pages(context, "kept"))[0].text == "steady"
        reads += 1
    await changing
    assert reads > 8
