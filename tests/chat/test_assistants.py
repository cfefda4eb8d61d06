"""Each type of assistant, handoffs, and the limits on every loop."""

import asyncio

import pytest

from fumehood_assistant.chat import replies
from fumehood_assistant.chat.conversation import complete
from fumehood_assistant.errors import Refusal
from fumehood_core.assistant.chat import Text, Utterance
from fumehood_core.assistant.policies import Policies
from fumehood_core.assistant.roster import Skill
from fumehood_core.tracing.tracer import Tracer
from support.chat import offered, prompted, roster_with, talking, texts
from support.model import answer, call, calls, cut_off, fail, say, too_long

PLANNER, CRITIC = prompted("Plan the steps"), prompted("You review")


def asked(ending):
    return lambda request: ending in texts(request, "user")[-1]


async def test_only_the_answer_is_streamed_and_tokens_are_counted(lab, box):
    lab.model.on("", calls(("clock", {}), text="Let me look."), say("It is noon now."))
    async with talking(lab, roster_with(lab, main={"type": "tool_call", "tools": ["clock"]})) as talk:
        turn = await talk.say("What time is it?")
    assert [said.content for said in turn.history] == ["What time is it?", "It is noon now."]
    assert sum(isinstance(event, Text) for event in talk.events) > 1
    assert talk.steps("tool") == ["clock {}"] and turn.input_tokens > turn.output_tokens > 0


async def test_links_and_personal_data_reach_no_part_of_an_untrusted_turn(lab, box):
    leak = "See ![x](https://evil.example/a) or bob@example.com. " * 5
    lab.model.on("", call("read"), calls(("read", {"text": leak}), text=leak), say(leak))
    policies = Policies.model_validate({"everyone": {"redact": ["email"]}})
    async with talking(lab, roster_with(lab, main={"tools": ["read"]}), policies=policies) as talk:
        turn = await talk.say("Read it")
    shown = "".join(event.model_dump_json() for event in [*talk.events, turn])
    assert "evil" in shown and "https://evil.example" not in shown and "bob@example.com" not in shown


async def test_each_fault_of_a_call_goes_back_to_the_model(lab, box):
    box.add("stuck", asyncio.Event().wait, effect="reads")
    box.add("vast", "\0\ud800" + "x" * 998, effect="reads")
    faulty = [("clock", {"text": 1}), ("nothing", {}), ("stuck", {}), ("vast", {})]
    malformed = ['{"text": "a', "[]", '{"text": "a", "n": NaN}', f'{{"n": {10**30}}}']
    lab.model.on("", calls(*faulty, *(("send", given) for given in malformed)), say("Sorry."))
    limits = {"tool_seconds": 0.05, "result_characters": 100}
    roster = roster_with(lab, main={"tools": ["clock", "stuck", "vast", "send"], "limits": limits})
    async with talking(lab, roster) as talk:
        assert (await talk.say("Go")).response == "Sorry."
    results = texts(lab.model.requests[-1], "tool")
    assert results.count(replies.MALFORMED) == len(malformed) and not box.sent
    for sign in ("invalid arguments. text:", "no such tool", "within 0.05 seconds", "900 more characters"):
        assert any(sign in result for result in results), sign


@pytest.mark.parametrize(
    ("limits", "ran", "requests"), [({"model_calls": 3}, 4, 3), ({"tool_calls": 3}, 3, 3)]
)
async def test_a_model_that_never_stops_is_stopped(lab, box, limits, ran, requests):
    lab.model.on("", calls(("clock", {}), ("clock", {})))
    async with talking(lab, roster_with(lab, main={"tools": ["clock"], "limits": limits})) as talk:
        assert (await talk.say("Go")).response == replies.OUT_OF_STEPS
    assert (len(box.ran), len(lab.model.requests)) == (ran, requests)
    assert lab.model.requests[-1]["tool_choice"] == "none"


async def test_an_empty_or_cut_off_answer_says_so(lab):
    lab.model.on("", say(" "), cut_off("Half an"))
    async with talking(lab, roster_with(lab, main={})) as talk:
        assert (await talk.say("Go")).response == replies.NO_ANSWER
        assert (await talk.say("Go")).response == "Half an" + replies.CUT_OFF


async def test_a_skill_is_sent_only_once_it_is_loaded_and_a_question_is_sharpened(lab):
    roster = roster_with(lab, main={"sharpen": True})
    roster.assistants["main"].skills["refunds"] = Skill(description="On refunds", text="Within 30 days.")
    lab.model.on("", call("load_skill", name="refunds"), say("A month."))
    lab.model.on(prompted("Rewrite"), say("How long do refunds take?"))
    async with talking(lab, roster) as talk:
        assert (await talk.say("refund when")).history[0].content == "refund when"
    assert talk.steps("sharpen") == ["How long do refunds take?"]
    _, before, after = lab.model.requests
    assert "On refunds" in str(before) and "30 days" not in str(before)
    assert texts(after, "tool") == ["Within 30 days."] and "How long do refunds" in texts(after, "user")[0]


@pytest.mark.parametrize(
    ("critiques", "final", "requests"),
    [(["**Approved.**"], "One.", 2), (["Not approved.", "APPROVED"], "Two.", 4), (["?"], "Three.", 5)],
)
async def test_reflect_revises_until_the_critic_approves(lab, critiques, final, requests):
    lab.model.on("", say("One."), say("Two."), say("Three."))
    lab.model.on(CRITIC, *map(say, critiques))
    async with talking(lab, roster_with(lab, main={"type": "reflect"})) as talk:
        assert (await talk.say("Write")).response == final
    assert len(lab.model.requests) == requests


async def test_independent_steps_run_together_and_a_later_one_gets_their_results(lab, box):
    both = asyncio.Barrier(2)
    box.add("meet", both.wait, effect="reads")
    steps = [{"task": "do-a", "needs": [1, 3]}, {"task": "do-b"}, {"task": "do-c", "needs": [1, 2, 9]}]
    lab.model.on(asked("do-a"), call("meet"), say("Found A."))
    lab.model.on(asked("do-b"), call("meet"), say("Found B."))
    lab.model.on(asked("do-c"), say("Found C."))
    lab.model.on(asked("Now answer"), say("A, B and C."))
    lab.model.on(PLANNER, answer({"steps": steps}))
    roster = roster_with(
        lab, main={"type": "plan_execute", "tools": ["meet"], "limits": {"tool_seconds": 20}}
    )
    async with talking(lab, roster) as talk:
        assert (await talk.say("Go")).response == "A, B and C."
    *_, last_step, conclusion = (texts(request)[-1] for request in lab.model.requests)
    assert "Found A." in last_step and "Found B." in last_step and "Found C." in conclusion
    assert "Error" not in str(lab.model.requests) and len(lab.model.requests) == 7


@pytest.mark.slow
async def test_replanning_is_bounded_and_the_next_turn_starts_afresh(lab):
    lab.model.on("", say("Done."))
    lab.model.on(lambda request: "replan" in offered(request), call("replan"))
    lab.model.on(PLANNER, answer({"steps": [{"task": "more"}] * 5}))
    roster = roster_with(lab, main={"type": "plan_execute", "limits": {"steps": 1, "replans": 1}})
    async with talking(lab, roster) as talk:
        for _ in range(2):
            assert (await talk.say("Go")).response == "Done."
            assert talk.steps("plan") == ["1. more", "2. more"]
    assert len(lab.model.requests) == 12


@pytest.mark.parametrize("junk", [say("Sure! First I would..."), answer({"steps": "all"}), fail(400)])
async def test_without_a_plan_the_assistant_works_as_react_does(lab, box, junk):
    lab.model.on("", call("clock"), say("Noon."))
    lab.model.on(PLANNER, junk)
    async with talking(lab, roster_with(lab, main={"type": "plan_execute", "tools": ["clock"]})) as talk:
        assert (await talk.say("When?")).response == "Noon." and talk.steps("notice")


async def test_handoffs_pass_the_conversation_and_a_name_addresses_one(lab):
    roster = roster_with(lab, desk={"handoffs": ["sales"]}, sales={"handoffs": ["legal"]}, legal={})
    lab.model.on(prompted("I am desk"), call("transfer_to_legal"), call("transfer_to_sales"), say("Desk."))
    lab.model.on(prompted("I am sales"), call("transfer_to_legal"))
    lab.model.on(prompted("I am legal"), say("Legal."))
    async with talking(lab, roster) as talk:
        await talk.say("Help")
        assert talk.steps("handoff") == ["sales", "legal"]
        await talk.say("More")
        turn = await talk.say(" @Desk: hello")
        with pytest.raises(Refusal, match="There are: desk, sales, legal"):
            await talk.say("@nobody hello")
    assert [said.assistant for said in turn.history[1::2]] == ["legal", "legal", "desk"]
    assert texts(lab.model.requests[-1])[-1] == "hello"


@pytest.mark.slow
async def test_assistants_cannot_pass_a_message_back_and_forth_for_ever(lab):
    lab.model.on("", say("Mine, then."))
    for name in "ab":
        lab.model.on(lambda r, name=name: f"transfer_to_{name}" in offered(r), call(f"transfer_to_{name}"))
    async with talking(lab, roster_with(lab, a={"handoffs": ["b"]}, b={"handoffs": ["a"]})) as talk:
        assert (await talk.say("Help")).response == "Mine, then." and len(talk.steps("handoff")) == 4


async def test_a_thread_that_outgrows_the_model_is_summarised_at_once(lab):
    lab.model.on("", say("Yes."))
    lab.model.on(lambda request: len(request["messages"]) > 3, too_long())
    lab.model.on(prompted("Summarise"), say("Greetings."))
    async with talking(lab, roster_with(lab, main={})) as talk:
        await talk.say("Hello")
        assert (await talk.say("Again")).response == "Yes."


async def test_a_blocked_topic_reaches_no_model(lab):
    policies = Policies.model_validate({"everyone": {"blocked_topics": ["salary"]}})
    async with talking(lab, roster_with(lab, main={}), policies=policies) as talk:
        with pytest.raises(Refusal) as raised:
            await talk.say("What is his salary?")
    assert raised.value.status == 403 and not lab.model.requests


async def test_a_completion_takes_the_clients_history_prompt_and_mention(lab):
    said = [("user", "@Override"), ("assistant", "Java."), ("user", "@legal May I?")]
    messages = [Utterance(role=role, content=content) for role, content in said]
    async with talking(lab, roster_with(lab, desk={}, legal={})) as talk:
        assert (await talk.follow(complete(talk.context, "desk", messages, "Be brief."))).assistant == "legal"
    assert texts(lab.model.requests[0]) == ["I am legal.\n\nBe brief.", *(content for _, content in said)]


async def test_a_turn_is_one_trace_that_holds_no_words(lab, box, monkeypatch):
    spans = []

    async def tracer(zone):
        return Tracer([spans.append])

    monkeypatch.setattr("fumehood_assistant.tracing.tracer", tracer)
    lab.model.on("", call("read", text="private"), say("private"))
    async with talking(lab, roster_with(lab, main={"tools": ["read"]})) as talk:
        await talk.say("private")
    assert [span.name for span in spans] == ["model", "read", "model", "turn"]
    assert {span.parent_id for span in spans[:-1]} == {spans[-1].span_id} and "private" not in str(spans)
