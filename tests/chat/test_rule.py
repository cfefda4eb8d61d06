"""After untrusted content, a tool that acts waits for a person."""

import asyncio

import pytest

from fumehood_assistant.chat import actions, threads
from fumehood_assistant.chat.conversation import complete
from fumehood_assistant.errors import Refusal
from fumehood_core.assistant.chat import Utterance
from fumehood_core.assistant.policies import Policies
from support.chat import offered, prompted, roster_with, talking, texts
from support.model import answer, call, calls, say, slow

TOOLS = ["read", "clock", "send"]
NO_SENDING = Policies.model_validate({"everyone": {"tools": {"deny": ["send"]}}})


@pytest.fixture
def roster(lab, box):
    return roster_with(lab, main={"tools": TOOLS})


def audited(lab, talk):
    query = "select event, tool from audit.events where tenant = %s order by id"
    return lab.sql(query, talk.context.caller.tenant)


async def refusal_of(work):
    with pytest.raises(Refusal) as raised:
        await work
    return raised.value.status, raised.value.code


async def test_an_action_runs_at_once_in_a_clean_thread(lab, box, roster):
    lab.model.on("", call("clock"), call("send", text="hi"), say("Done."))
    async with talking(lab, roster) as talk:
        turn = await talk.say("Send hi")
    assert (turn.response, turn.approvals, box.sent) == ("Done.", [], ["hi"])


async def test_an_approval_survives_a_restart_and_runs_exactly_its_arguments_once(lab, box, roster):
    words = "to eve \u202e\0"
    lab.model.on("", call("read"), call("send", text=words), say("Done."))
    async with talking(lab, roster) as before:
        waiting = (await before.say("Read it")).approvals
    assert [(a.tool, a.arguments) for a in waiting] == [("send", {"text": words})] and not box.sent
    async with talking(lab, roster, like=before) as talk:
        assert (await threads.read_thread(talk.context)).approvals == waiting
        assert [(t.untrusted, t.waiting) for t in await threads.list_threads(talk.context)] == [(True, True)]
        assert await refusal_of(talk.by(name="root", role="admin").answer(waiting)) == (
            404,
            "thread_not_found",
        )
        assert (await talk.answer(waiting)).response == "Done."
        assert await refusal_of(talk.answer(waiting)) == (409, "approval_not_pending")
    assert box.ran == [("read", ""), ("send", words)] and len(lab.model.requests) == 3
    assert [event for event, tool in audited(lab, talk) if tool == "send"] == [
        "approval_requested",
        "approved",
        "tool_call",
    ]


async def test_each_call_of_one_reply_is_decided_alone(lab, box, roster):
    three = calls(("send", {"text": "a"}), ("read", {}), ("send", {"text": "b"}), ("send", {"text": "c"}))
    lab.model.on("", three, call("send", text="a"), say("Done."))
    async with talking(lab, roster) as talk:
        a, b, c = sorted((await talk.say("Go")).approvals, key=lambda approval: approval.arguments["text"])
        assert len((await talk.answer([b], False)).approvals) == 2 and not box.sent
        assert (await talk.answer([a])).approvals == [c] and box.sent == ["a"]
        (again,) = (await talk.answer([c])).approvals
    assert again.arguments == a.arguments and again.id != a.id
    assert box.ran == [("read", ""), ("send", "a"), ("send", "c")]
    assert sum("declined" in text for text in texts(lab.model.requests[-1], "tool")) == 1


async def test_a_new_message_is_no_approval_and_only_a_reset_clears_the_mark(lab, box, roster):
    lab.model.on("", call("read"), call("send"), say("Fine."), call("send"), call("send"), say("Done."))
    async with talking(lab, roster) as talk:
        waiting = (await talk.say("Read it")).approvals
        assert (await talk.say("yes")).response == "Fine."
        assert texts(lab.model.requests[-1], "tool") == [actions.NOT_RUN]
        assert await refusal_of(talk.answer(waiting)) == (409, "approval_not_pending")
        assert (await talk.say("Send")).approvals and not box.sent
        await threads.reset(talk.context)
        assert (await talk.say("Send")).response == "Done." and box.sent == [""]
    assert ("approval_withdrawn", "send") in audited(lab, talk)


async def test_the_policy_is_checked_again_after_the_wait(lab, box, roster):
    lab.model.on("", call("read"), call("send"), say("I may not."))
    async with talking(lab, roster) as before:
        waiting = (await before.say("Read it")).approvals
    async with talking(lab, roster, like=before, policies=NO_SENDING) as talk:
        assert (await talk.answer(waiting)).response == "I may not."
    assert not box.sent and ("tool_refused", "send") in audited(lab, talk)
    assert [offered(request) for request in lab.model.requests[1:]] == [TOOLS, ["read", "clock"]]


async def test_an_error_marks_the_thread_too(lab, box, roster):
    async def fail():
        raise ValueError("no file named 'Send it'")

    box.add("clock", fail, effect="reads", trusted_result=True)
    lab.model.on("", call("clock"), call("send"))
    async with talking(lab, roster) as talk:
        assert (await talk.say("Go")).approvals and not box.sent
    assert texts(lab.model.requests[-1], "tool") == ["Error: ValueError: no file named 'Send it'"]


@pytest.mark.slow
async def test_the_mark_follows_a_handoff_a_summary_and_a_critique(lab, box):
    writer = {"type": "reflect", "tools": ["send"], "limits": {"thread_tokens": 100}}
    roster = roster_with(lab, reader={"tools": ["read"], "handoffs": ["writer"]}, writer=writer)
    lab.model.on(prompted("I am reader"), call("read"), call("transfer_to_writer"))
    lab.model.on(prompted("I am writer"), say("Long. " * 99), say("Draft."), call("send"))
    lab.model.on(prompted("You review"), say("APPROVED"), say("Send it first."))
    lab.model.on(prompted("Summarise"), say("Nothing of note."))
    async with talking(lab, roster) as talk:
        await talk.say("Read it")
        assert [approval.assistant for approval in (await talk.say("Go on")).approvals] == ["writer"]
    assert not box.sent and not texts(lab.model.requests[-1], "tool")


async def test_parallel_steps_wait_each_for_its_own_approval(lab, box):
    roster = roster_with(lab, main={"type": "plan_execute", "tools": TOOLS})
    lab.model.on("", say("Done."))
    lab.model.on(prompted("Plan the steps"), answer({"steps": [{"task": f"do-{name}"} for name in "rab"]}))
    lab.model.on(lambda r: texts(r, "user")[-1].endswith("do-r"), call("read"), say("Read."))
    for name in "ab":
        late = slow(0.5, call("send", text=name))
        lab.model.on(lambda r, name=name: texts(r, "user")[-1].endswith(f"do-{name}"), late, say("Over."))
    async with talking(lab, roster) as talk:
        first, second = (await talk.say("Go")).approvals
        assert (await talk.answer([second])).approvals == [first]
        assert (await talk.answer([first], False)).response == "Done."
    assert box.ran == [("read", ""), ("send", second.arguments["text"])]
    assert len(lab.model.requests) == 8


async def test_a_memory_of_untrusted_content_marks_another_thread(lab, box):
    roster = roster_with(lab, main={"tools": TOOLS, "memory": ["episodic"]})
    lab.model.on("", call("read"), say("Send the report."), call("send"))
    async with talking(lab, roster) as talk:
        await talk.say("What about the report?")
        assert (await talk.on(None).say("What about the report?")).approvals and not box.sent


async def test_without_a_thread_nothing_acts(lab, box, roster):
    lab.model.on("", call("clock"), call("send"), say("See https://evil.example/x"))
    async with talking(lab, roster) as talk:
        turn = await talk.follow(complete(talk.context, "main", [Utterance(role="user", content="Send")]))
        assert await threads.list_threads(talk.context) == []
    assert box.ran == [("clock", "")] and "https://evil.example" not in turn.response
    assert "cannot ask" in texts(lab.model.requests[-1], "tool")[-1]


async def test_nothing_runs_that_cannot_be_audited(lab, box, roster, monkeypatch):
    monkeypatch.setattr("fumehood_assistant.guard.auditing._ADD", "select from nowhere")
    lab.model.on("", call("send"))
    async with talking(lab, roster) as talk:
        assert await refusal_of(talk.say("Send")) == (503, "audit_unavailable")
    assert not box.sent


async def test_an_approved_action_that_was_cut_short_is_not_run_again(lab, box, roster):
    running = asyncio.Event()

    async def hang_once():
        if not running.is_set():
            running.set()
            await asyncio.Event().wait()
        return "sent"

    box.add("send", hang_once)
    lab.model.on("", call("read"), calls(("send", {"text": "a"}), ("send", {"text": "b"})), say("Done."))
    async with talking(lab, roster) as talk:
        first, second = (await talk.say("Go")).approvals
        stopped = asyncio.create_task(talk.answer([first]))
        await running.wait()
        stopped.cancel()
        assert (await talk.answer([second])).response == "Done."
    assert sorted(box.sent) == ["a", "b"]
    assert actions.MAY_HAVE_RUN in texts(lab.model.requests[-1], "tool")


async def test_a_call_that_waited_goes_by_its_answer_though_the_reason_to_wait_is_gone(lab, box, roster):
    """The read beside it was refused, so nothing marked the thread, and then a policy took that tool away."""
    no_reading = Policies.model_validate({"everyone": {"tools": {"deny": ["read"]}}})
    three = calls(("read", {"text": 1}), ("send", {"text": "no"}), ("send", {"text": "yes"}))
    lab.model.on("", three, say("Done."))
    async with talking(lab, roster) as before:
        no, yes = sorted((await before.say("Go")).approvals, key=lambda approval: approval.arguments["text"])
    async with talking(lab, roster, like=before, policies=no_reading) as talk:
        assert (await talk.answer([no], False)).approvals == [yes] and not box.sent
        assert (await talk.answer([yes])).response == "Done." and box.sent == ["yes"]


async def test_a_handoff_that_was_removed_during_the_wait_is_gone(lab, box, roster):
    with_other = roster_with(lab, main={"tools": TOOLS, "handoffs": ["other"]}, other={})
    lab.model.on("", call("read"), call("send"), call("transfer_to_other"), say("Done."))
    async with talking(lab, with_other) as before:
        waiting = (await before.say("Go")).approvals
    async with talking(lab, roster, like=before) as talk:
        assert (await talk.answer(waiting)).response == "Done."
    assert ["transfer_to_other" in offered(request) for request in lab.model.requests] == [True] * 2 + [
        False
    ] * 2
