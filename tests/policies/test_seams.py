"""Where the policies meet each other part: no second way in, and no value that a cut or a tool gives away."""

import json
import re
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest

from fumehood_assistant.answers.asking import answer as ask
from fumehood_assistant.errors import Refusal
from fumehood_assistant.guard import outgoing
from fumehood_assistant.search.handlers import shown_hits
from fumehood_assistant.search.passages import passages_of
from fumehood_assistant.showing import safe_cut
from fumehood_core.assistant.answering import Question
from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.policies import Policies
from fumehood_core.assistant.searching import Query
from fumehood_core.parsed import Page
from fumehood_core.texts import Text
from support.assistant import open_zone
from support.chat import Talk, roster_with, texts
from support.indexed import indexed
from support.lab import fresh_tenant
from support.model import answer, call, say

ALL = ["email", "phone", "card", "account"]
CARD, ACCOUNT = "4111 1111 1111 1111", "31926819"
FILES = {
    "bill.txt": f"The heron's bill. Card {CARD}, account number {ACCOUNT}.",
    "data.txt": 'A heron: {"phone": "5550132999"}',
    "long.txt": f"{'x' * 60} {CARD} and more",
}


def policy_of(rules):
    return Policies.model_validate({"everyone": rules}).of(Caller(name="ada"))


def redacting():
    zone = SimpleNamespace(plan=SimpleNamespace(redaction_secret="s"))
    return SimpleNamespace(policy=policy_of({"redact": ALL}), zone=zone, caller=Caller(name="ada"))


@asynccontextmanager
async def bound_by(lab, limits=None, **rules):
    main = {"tools": ["search", "read_item", "query_table"], "limits": limits or {}}
    policies = Policies.model_validate({"roles": {"clerk": rules}})
    async with open_zone(lab, roster_with(lab, main=main), policies=policies) as zone:
        caller = Caller(name="ada", tenant=fresh_tenant(), role="clerk")
        yield Talk(await indexed(zone, FILES, {"bill.txt": {"ref": ACCOUNT}}, caller=caller))


def seeing(kind, reply_with):
    """A reply that holds the first such placeholder that the model was sent."""

    async def reply(model, request):
        seen = re.search(rf"\[{kind}_\w+\]", " ".join(texts(request)))[0]
        return await reply_with(seen)(model, request)

    return reply


async def test_denying_search_closes_the_route_and_the_passages_of_an_answer(lab):
    question = Question(text="Whose bill?")
    async with bound_by(lab, tools={"deny": ["search"]}) as talk:
        with pytest.raises(Refusal, match="does not allow `search`"):
            await shown_hits(talk.context, Query(text="bill"))
        await ask(talk.context, question)
        assert lab.model.requests and "heron" not in json.dumps(lab.model.requests)
        await ask(talk.by(role="admin").context, question)
        assert "heron" in json.dumps(lab.model.requests)
        talk.context.zone.plan = talk.context.zone.plan.model_copy(
            update={"policies": Policies.model_validate({"everyone": {"tools": {"allow": []}}})}
        )
        with pytest.raises(Refusal, match="does not allow `search`"):
            await ask(talk.by(role="user").context, question)
    query = "select event, tool from audit.events where tenant = %s"
    assert lab.sql(query, talk.context.caller.tenant) == [("tool_refused", "search")] * 2


def test_redaction_withholds_the_tools_that_can_respell_a_value_unless_they_are_named():
    assert policy_of({}).allows_tool("shell") and policy_of({"redact": ALL}).allows_tool("read_file")
    for tool in ("shell", "python", "edit_file", "search_files"):
        assert not policy_of({"redact": ALL}).allows_tool(tool)
        assert policy_of({"redact": ALL, "tools": {"allow": ["*", tool]}}).allows_tool(tool)


async def test_a_placeholder_does_not_come_back_as_its_value_by_way_of_a_tool(lab):
    script = [
        call("read_item", id="bill.txt"),
        seeing("ACCOUNT", lambda seen: call("search", query=seen)),
        seeing("CARD", lambda seen: call("search", query=f"invoice {seen}")),
        seeing("PHONE", lambda seen: call("search", query=seen)),
        say("Done."),
    ]
    async with bound_by(lab, redact=ALL) as talk:
        lab.model.on("", *script)
        await talk.say("My phone is 5550132777")
    chats = json.dumps([request for request in lab.model.requests if "messages" in request])
    assert not re.search(f"{ACCOUNT}|4111 1111", chats + repr(talk.events)) and "5550132777" not in chats
    assert "5550132777" in talk.steps("tool")[-1]  # what the user typed still reaches the tool


async def test_an_answer_and_a_reranking_give_no_labelled_number_away(lab):
    def filtered_by(seen):
        return answer({"statements": [], "query": {"where": [{"field": "id", "op": "!=", "value": seen}]}})

    async with bound_by(lab, redact=ALL) as talk:
        await shown_hits(talk.context, Query(text="heron", rerank=True))
        assert "heron" in (sent := json.dumps(lab.model.requests[-1])) and "5550132999" not in sent
        lab.model.on("", seeing("ACCOUNT", filtered_by))
        table = (await ask(talk.context, Question(text="Whose bill?"))).table
    assert ACCOUNT not in table.query.model_dump_json()


async def test_a_result_is_not_cut_inside_a_number(lab):
    async with bound_by(lab, {"result_characters": 100}, redact=ALL) as talk:
        lab.model.on("", call("read_item", id="long.txt"), say("Done."))
        await talk.say("Read")
    [result] = texts(lab.model.requests[-1], "tool")
    assert "were cut" in result and "4111" not in result


def test_wherever_a_text_is_cut_both_halves_are_redacted():
    context, text = redacting(), f"Pay ann@example.com by card {CARD} or to account number {ACCOUNT} today."
    for at in range(len(text)):
        cut = safe_cut(context, text, at)
        halves = outgoing(context, text[:cut]) + outgoing(context, text[cut:])
        assert cut <= at and halves == outgoing(context, text)


def test_a_text_without_spaces_is_not_cut_inside_an_address():
    rows = [{"id": number, "mail": f"canary{number}@example.com"} for number in range(200)]
    page = Page(number=None, text=json.dumps(rows, separators=(",", ":")))
    passages = [each.text for each in passages_of(Text(sha256="0", kind="text", pages=[page]))]
    assert len(passages) > 5
    assert not re.search("canary|@|example", " ".join(outgoing(redacting(), text) for text in passages))
