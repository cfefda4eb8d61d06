"""Whose a thread is, how it is stored, and one turn at a time."""

import asyncio
import itertools

import ormsgpack
import psycopg
import pytest
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

from fumehood_assistant.chat import actions, threads
from fumehood_assistant.chat.checkpoints import SERIALISER, saver
from fumehood_assistant.errors import Refusal
from fumehood_assistant.zone import CONNECTIONS
from support.chat import offered, prompted, roster_with, talking, texts
from support.model import answer, call, fail, hang, say

TABLES = ("checkpoints", "checkpoint_blobs", "checkpoint_writes")


def stored(lab, talk):
    """The bytes in each of LangGraph's tables."""
    query = (
        "select coalesce(sum(length(t::text)), 0) from chat.{} t"
        " where thread_id in (select key::text from chat.threads where tenant = %s)"
    )
    return sum(lab.sql(query.format(table), talk.context.caller.tenant)[0][0] for table in TABLES)


async def status_of(work):
    with pytest.raises(Refusal) as raised:
        await work
    return raised.value.status


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


async def test_nobody_else_can_read_continue_or_reset_a_thread(lab):
    async with talking(lab, roster_with(lab, main={})) as ada:
        turn = await ada.say("Mine")
        bob, admin = ada.by(name="bob"), ada.by(name="root", role="admin")
        stranger = ada.by(tenant="elsewhere", role="admin")
        for other in (bob, admin, stranger):
            for work in (other.say("Hi"), threads.read_thread(other.context), threads.reset(other.context)):
                assert await status_of(work) == 404
        listed = [await threads.list_threads(each.context) for each in (ada, bob, admin, stranger)]
        assert [len(each) for each in listed] == [1, 0, 1, 0]
        assert (await threads.read_thread(ada.context)).history == turn.history


async def test_two_users_may_choose_the_same_id_and_bad_input_is_refused(lab):
    async with talking(lab, roster_with(lab, main={})) as talk:
        await talk.on("t1").say("Ada's \0 \ud800")
        assert len((await talk.on("t1").by(name="bob").say("Bob's")).history) == 2
        assert "Ada" not in str(lab.model.requests[-1])
        for bad in ("", "a" * 129, "a\0", "a\n"):
            assert await status_of(talk.on(bad).say("Hi")) == 422
        assert [await status_of(talk.say(bad)) for bad in (" ", "@main", "x" * 100_001)] == [422, 422, 413]


@pytest.mark.slow
async def test_a_long_thread_is_summarised_keeps_its_history_and_is_gone_after_a_reset(lab):
    lab.model.on("", say("Noted."))
    lab.model.on(prompted("Summarise"), say("Counting."))
    async with talking(lab, roster_with(lab, main={"limits": {"thread_tokens": 300}})) as talk:
        sizes = []
        for number in range(10):
            turn = await talk.say(f"Fact {number}. " + "word " * 80)
            sizes.append(stored(lab, talk))
        assert len(turn.history) == 20 and max(sizes[5:]) < 1.3 * max(sizes[:5])
        seen = "".join(texts(lab.model.requests[-1]))
        assert "Counting." in seen and "Fact 9" in seen and "Fact 0" not in seen
        await threads.reset(talk.context)
        assert stored(lab, talk) == 0 and await threads.list_threads(talk.context) == []
        assert len((await talk.say("Anew")).history) == 2
    assert texts(lab.model.requests[-1]) == ["I am main.", "Anew"]


@pytest.mark.slow
async def test_turns_take_turns_across_zones_and_those_that_wait_hold_no_connection(lab, monkeypatch):
    lab.model.on("", say("Yes."))
    lab.model.on(lambda request: texts(request)[-1] == "Hang", hang())
    roster = roster_with(lab, main={})
    async with talking(lab, roster) as one, talking(lab, roster, like=one) as two:
        hanging = asyncio.create_task(one.on("t").say("Hang"))
        await until(lambda: lab.model.requests)
        queued = [asyncio.create_task(two.on("t").say(f"Queued {n}")) for n in range(CONNECTIONS + 1)]
        assert (await two.on("free").say("Hi")).response == "Yes."
        monkeypatch.setattr("fumehood_assistant.chat.locks.PATIENCE_SECONDS", 0.1)
        assert await status_of(one.on("t").say("Impatient")) == 409
        assert len(lab.model.requests) == 2
        hanging.cancel()
        lengths = sorted(len(turn.history) for turn in await asyncio.gather(*queued))
    assert lengths == list(range(3, 2 * len(queued) + 2, 2))


async def test_an_action_that_was_cut_short_is_reported_and_a_second_try_waits(lab, box):
    box.add("send", asyncio.Event().wait, trusted_result=True)
    lab.model.on("", call("send", text="pay"))
    async with talking(lab, roster_with(lab, main={"tools": ["send"]})) as talk:
        talk = talk.on("t")
        stopped = asyncio.create_task(talk.say("Pay"))
        await until(lambda: box.sent)
        stopped.cancel()
        assert (await talk.say("Pay")).approvals and box.sent == ["pay"]
    assert talk.steps("notice") == [f"send: {actions.MAY_HAVE_RUN}"]
    assert texts(lab.model.requests[-1], "tool") == [actions.MAY_HAVE_RUN]


async def test_the_model_learns_of_an_action_whose_turn_failed(lab, box):
    lab.model.on("", call("send"), fail(400), say("It was sent."))
    async with talking(lab, roster_with(lab, main={"tools": ["send"]})) as talk:
        assert await status_of(talk.on("t").say("Send")) == 502
        assert [said.role for said in (await talk.on("t").say("Well?")).history] == [
            "user",
            "user",
            "assistant",
        ]
    assert texts(lab.model.requests[-1], "tool") == ["sent"] and box.sent == [""]


def test_our_tables_are_those_that_langgraph_would_make(lab):
    def shape(connection, schema):
        return connection.execute(
            "select relname, attname, format_type(atttypid, null), attnotnull, pg_get_expr(adbin, adrelid),"
            " (select pg_get_constraintdef(oid) from pg_constraint where conrelid = c.oid and contype = 'p')"
            " from pg_class c join pg_attribute on attrelid = c.oid and attnum > 0"
            " left join pg_attrdef on (adrelid, adnum) = (c.oid, attnum)"
            " where relnamespace = %s::regnamespace and relkind = 'r' and relname like 'checkpoint%%'"
            " and relname <> 'checkpoint_migrations' order by 1, 2",
            [schema],
        ).fetchall()

    with psycopg.connect(lab.admin_url) as connection, connection.transaction(force_rollback=True):
        connection.execute("create schema theirs; set search_path = theirs")
        for migration in PostgresSaver.MIGRATIONS:
            connection.execute(migration.replace("CONCURRENTLY", ""))
        assert shape(connection, "chat") == shape(connection, "theirs") != []


def test_a_stored_row_cannot_make_the_zone_call_anything(tmp_path):
    made = tmp_path / "made"
    row = ("msgpack", ormsgpack.packb(ormsgpack.Ext(0, ormsgpack.packb(["os", "mkdir", str(made)]))))
    SERIALISER.loads_typed(row)
    assert not made.exists()
    type(SERIALISER)(allowed_msgpack_modules=[("os", "mkdir")]).loads_typed(row)
    assert made.exists()
    with pytest.raises(NotImplementedError):
        SERIALISER.loads_typed(("pickle", b"N."))


@pytest.mark.slow
@pytest.mark.parametrize("type", ["react", "plan_execute"])
async def test_a_turn_can_be_stopped_at_any_moment(lab, box, type):
    """Each thread is stopped one checkpoint later than the last, and its next turn must go as usual."""
    numbers = itertools.count()

    async def act(model, request):
        is_new = request["messages"][-1]["role"] == "user" and "send" in offered(request)
        return await (call("send", text=str(next(numbers))) if is_new else say("APPROVED"))(model, request)

    box.add("send", "sent", trusted_result=True)
    lab.model.on("", act)
    lab.model.on(prompted("Plan the steps"), answer({"steps": [{"task": "a"}, {"task": "b"}]}))
    async with talking(lab, roster_with(lab, main={"type": type, "tools": ["send"]})) as talk:
        checkpoints = await talk.context.zone.part(saver)
        put, countdown = checkpoints.aput, [0]

        async def put_or_stop(*arguments):
            countdown[0] -= 1
            if countdown[0] == 0:
                turn.cancel()
            return await put(*arguments)

        checkpoints.aput = put_or_stop
        for moment in itertools.count(1):
            countdown[0], talk = moment, talk.on(f"t{moment}")
            turn = asyncio.create_task(talk.say("First"))
            await asyncio.wait([turn])
            if not turn.cancelled():
                break
            before = len(box.sent)
            after = await talk.say("Second")
            after = await talk.answer(after.approvals) if after.approvals else after
            assert after.response == "APPROVED" and len(box.sent) - before == 1 + (type == "plan_execute")
    assert moment > 8 and len(set(box.sent)) == len(box.sent)
    for request in lab.model.requests:
        called = [each["id"] for message in request["messages"] for each in message.get("tool_calls") or []]
        assert called == [
            message["tool_call_id"] for message in request["messages"] if message["role"] == "tool"
        ]


async def test_no_checkpoint_is_written_after_a_stopped_turn(lab, monkeypatch):
    """Stopped while LangGraph waits for its last writes, which it would leave running."""
    write, late = AsyncPostgresSaver.aput_writes, []

    async def slow_write(saver, config, writes, *rest):
        if lab.model.requests and not config["configurable"]["checkpoint_ns"]:
            late.append(asyncio.current_task())
            await asyncio.sleep(0.05)
            turn.cancel()
            await asyncio.sleep(0.2)
        await write(saver, config, writes, *rest)

    monkeypatch.setattr(AsyncPostgresSaver, "aput_writes", slow_write)
    async with talking(lab, roster_with(lab, main={})) as talk:
        talk = talk.on("stopped")
        turn = asyncio.create_task(talk.say("First"))
        await asyncio.wait([turn])
        await threads.reset(talk.context)
        await asyncio.wait(late)
        assert turn.cancelled() and stored(lab, talk) == 0
