"""Searches, on the real gateway and the mock's embeddings."""

import json

import pytest

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.search import catalog, ranking, store
from fumehood_assistant.search.finding import search
from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.conditions import parse_condition
from fumehood_core.assistant.policies import Policies
from fumehood_core.assistant.searching import Query
from support.indexed import indexed
from support.model import answer, say


async def ids(context, text, *where, **options):
    hits = await search(context, Query(text=text, where=[*map(parse_condition, where)], **options))
    return [hit.id for hit in hits]


def under(context, *filters):
    rules = {"everyone": {"filters": [parse_condition(each).model_dump() for each in filters]}}
    context.zone.plan = context.zone.plan.model_copy(update={"policies": Policies.model_validate(rules)})
    return Context(context.zone, context.caller)


async def test_a_query_is_only_ever_words(zone):
    texts = {
        "right": "Payment of INV-2024-017 is late, and a reminder went out to the customer last week.",
        "near": "INV-2024-018: 017 boxes, inv 2024",
        "french": "Le re\u0301sume\u0301 du ﬁlm à Łódź",
        "chinese": "这份合同的付款期限是三十天",
        "japanese": "請求書を送付します",
        "code": "function parseHeader",
    }
    context = await indexed(zone, texts)
    wanted = {
        "right": [
            "INV-2024-017",
            "inv–2024–017",
            '"reminder',
            "late AND NOT (customer:*) OR -x^2",
            "\0reminders",
        ],
        "french": ["RÉSUMÉ", "resume", "film", "lodz"],
        "chinese": ["付款期限", "合同"],
        "japanese": ["請求書"],
        "code": ["header", "parseheader"],
    }
    for item_id, queries in wanted.items():
        for query in queries:
            assert (await ids(context, query, by="words"))[:1] == [item_id], query
    assert (await ids(context, "INV-2024-017"))[0] == "right"
    assert await ids(context, '"" * :', by="words") == await ids(context, "the", by="words") == []


async def test_copies_are_one_hit_and_filters_choose_among_them(zone):
    texts = {"a.pdf": ["cover", "late fees apply"], "b.txt": "late fees apply", "c.txt": "other fees"}
    context = await indexed(zone, texts, {"a.pdf": {"total": 5}, "b.txt": {"total": 500}})
    best, _ = await search(context, Query(text="late fees"))
    assert (best.id, best.page, best.text, best.also_in) == ("a.pdf", 2, "late fees apply", ["b.txt"])
    assert await ids(context, "late fees", "total>100") == ["b.txt"]
    assert await ids(context, "late fees", "kind=text") == ["b.txt", "c.txt"]
    assert await ids(context, "late fees", "total>1000") == []


async def test_a_policys_filters_bound_hits_rows_and_pages(zone):
    texts = {"a": "secret plan", "b": "secret plan", "both": "secret ledger", "unknown": "secret note"}
    fields = {"a": {"team": "hr"}, "b": {"team": "ops"}, "both": {"rows": [{"team": "hr"}, {"team": "ops"}]}}
    free = await indexed(zone, texts, fields)
    assert len(await ids(free, "secret")) == 3
    assert (await catalog.pages(free, "both"))[0].text == "secret ledger"
    bound = under(free, "team!=hr")
    assert [(hit.id, hit.also_in) for hit in await search(bound, Query(text="secret"))] == [("b", [])]
    assert await ids(bound, "secret", "team=hr") == []
    rows = (await catalog.rows(bound)).select(["id", "team", "duplicate_of"]).to_pydict()
    assert rows == {"id": ["b", "both"], "team": ["ops", "ops"], "duplicate_of": [None, None]}
    for hidden in ("a", "both", "unknown", "absent"):
        with pytest.raises(Refusal, match="no item with that ID"):
            await catalog.pages(bound, hidden)
    with pytest.raises(Refusal, match="nothing is shown"):
        await ids(under(free, "department=ops"), "secret")


async def test_another_tenant_has_no_index(zone):
    await indexed(zone, {"a": "secret"})
    with pytest.raises(Refusal, match="`fumehood index`"):
        await ids(Context(zone, Caller(name="reader", tenant="nobody")), "secret")


@pytest.mark.slow
async def test_a_broad_filter_on_a_large_index_finds_what_ranks_far_down(zone, monkeypatch):
    monkeypatch.setattr(store, "QUANTISED_FROM", 300)
    monkeypatch.setattr(ranking, "LISTED_UP_TO", 10)
    monkeypatch.setattr(ranking, "DEPTH", 1)
    monkeypatch.setattr("fumehood_assistant.search.finding.DEPTH", 1)
    texts = {f"a{n}": f"apple n{n}" for n in range(200)} | {f"b{n}": f"pear n{n}" for n in range(120)}
    context = await indexed(zone, texts | {"b-last": "apple one two three four five"})
    for by in ("words", "meaning", "both"):
        assert await ids(context, "apple", "id starts_with b", by=by, limit=1) == ["b-last"]
        assert await ids(context, "apple", "id=b-last", by=by) == ["b-last"]


async def test_rewriting_finds_other_words_and_a_bad_reply_changes_nothing(zone, lab):
    context = await indexed(zone, {"a": "annual leave", "b": "parking"})
    assert await ids(context, "vacation") == []
    lab.model.on("vacation", answer({"queries": ["annual leave", ""]}), say("No."))
    assert await ids(context, "vacation", rewrite=True) == ["a"]
    assert await ids(context, "vacation parking", rewrite=True) == ["b"]


async def test_reranking_can_only_change_the_order(zone, lab):
    context = await indexed(zone, {"a": "fees", "b": "fees are due", "c": "fees are never due at all"})
    lab.model.on("passages", answer({"numbers": [3, 99, 3, -1]}))
    assert await ids(context, "fees") == ["a", "b", "c"]
    assert await ids(context, "fees", rerank=True, limit=2) == ["c", "a"]
    [request] = lab.model.requests
    assert "tools" not in request
    assert len(json.loads(request["messages"][-1]["content"])["passages"]) == 3


async def test_a_passage_that_holds_the_query_word_for_word_comes_first(zone):
    texts = {
        "shuffled": "Silence: hear, sit. Sit, hear, silence.",
        "whole": "Who can stare at an empty canvas? Or sit in\nSilence, and hear a song never written?",
    }
    context = await indexed(zone, texts)
    assert await ids(context, "sit in silence and hear") == ["whole", "shuffled"]
    assert await ids(context, "hear silence") == ["shuffled", "whole"]
