"""Faults that could spread: from one reply to many items, or from one item to the run."""

import signal
import time

import pytest

from support.model import cut_off, fail, hang, say, slow, usual
from support.processes import eventually

TOTALS = ("--extract", "total:number")


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (fail(400), "model_rejected"),
        pytest.param(cut_off(), "answer_cut_off", marks=pytest.mark.slow),
        pytest.param(say("No tool."), "tool_not_called", marks=pytest.mark.slow),
    ],
)
def test_one_bad_reply_to_a_shared_call_fails_one_item(lab, reply, code):
    lab.add({f"note{size}": "x" * size for size in range(1, 9)})
    lab.model.on("", reply, usual())

    assert sorted(lab.run().statuses.values(), key="ok".__eq__) == [code, *["ok"] * 7]


@pytest.mark.slow
def test_a_shared_call_that_always_fails_is_not_made_for_every_item(lab):
    lab.add({f"note{size}": "x" * size for size in range(1, 31)})
    lab.model.on("", fail(503))

    run = lab.run()

    assert (list(run.statuses.values()), len(lab.model.requests)) == (["model_unavailable"] * 30, 8)


@pytest.mark.parametrize(
    "refusal",
    [
        fail(404, message="The model `gpt-nine` does not exist.", code="model_not_found"),
        pytest.param(fail(400, message="API key not valid. Pass a valid one."), marks=pytest.mark.slow),
        pytest.param(fail(402, message="Insufficient Balance"), marks=pytest.mark.slow),
    ],
)
def test_a_model_that_cannot_be_used_stops_the_run_with_one_message(lab, refusal):
    lab.add({f"bill{number}": f"Total: {number}" for number in range(80)})
    lab.model.on("", refusal)

    run = lab.run(*TOTALS)

    assert (run.returncode, run.stderr.count("cannot be used"), run.statuses) == (2, 1, {})
    assert len(lab.model.requests) < 40


@pytest.mark.slow
def test_no_reply_can_stop_the_run(lab):
    replies = [
        r'{"word": "\ud800", "total": 1}',
        r'{"word": "a\u0000b", "total": 1}',
        '{"word": "x", "total": NaN}',
        '{"word": "x", "total": 1e999}',
        f'{{"word": "x", "total": {"9" * 5000}}}',
        f'{{"word": "x", "total": {"9" * 400}}}',
        "[" * 100_000,
        "\ud800",
        "",
    ]
    lab.add({f"odd{number}": f"Case <{number}>" for number in range(len(replies))} | {"fine": "word: one"})
    for number, reply in enumerate(replies):
        lab.model.on(f"<{number}>", say(reply))

    run = lab.run("--extract", "word, total:number")

    assert (run.summary.complete, len(run.records)) == (True, len(replies) + 1)
    assert [id for id, status in run.statuses.items() if status in ("ok", "internal_error")] == ["fine"]


@pytest.mark.slow
def test_a_stopped_run_keeps_no_old_answer_for_a_file_that_it_saw_change(lab):
    lab.add({"edited": "Total: 1", "same": "Total: 2"})
    lab.run(*TOTALS, "--keep-text")
    lab.add({"edited": "Total: 3"})
    lab.model.on("", hang())

    with lab.start_run(*TOTALS, "--keep-text") as run:
        eventually(lambda: len(lab.model.requests) == 3)
        run.send_signal(signal.SIGINT)
        run.communicate()

    table = (lab.output / "results.csv").read_text()
    assert (run.returncode, "stopped early" in table, table.count(",ok,")) == (130, True, 1)
    assert not (lab.output / "text/edited.txt").exists()


def test_a_file_that_grows_mid_run_gets_no_result_for_its_beginning(lab):
    lab.add({"copying": "the first half"})

    async def go_on_copying(model, request):
        lab.add({"copying": "the first half, and the second"})
        return await usual()(model, request)

    lab.model.on("", go_on_copying)

    assert lab.run().statuses == {"copying": "file_changed"}


@pytest.mark.slow
def test_items_that_keep_failing_do_not_hold_up_the_rest(lab):
    lab.add({f"bad{number}": f"Total: {number} outage" for number in range(40)} | {"good": "Total: 5 fine"})
    lab.model.on("outage", fail(503))

    run = lab.run(*TOTALS, "--concurrency", 2)

    asked = ["5 fine" in str(request) for request in lab.model.requests]
    assert (run.statuses["good"], len(asked)) == ("ok", 40 * 4 + 1)
    assert asked.index(True) < 80  # before the others have had their second try


@pytest.mark.slow
def test_a_lone_item_outlasts_ten_seconds_of_short_pauses(lab):
    lab.add({"bill": "Total: 5"})
    arrivals = []

    async def reply(model, request):
        arrivals.append(time.monotonic())
        return await (fail(429, retry_after=0.2) if arrivals[-1] < arrivals[0] + 10 else usual())(
            model, request
        )

    lab.model.on("", reply)

    assert lab.run(*TOTALS).statuses == {"bill": "ok"}


@pytest.mark.slow
def test_a_call_that_timed_out_among_slow_replies_gets_a_second_turn(lab):
    lab.add({"first": "Total: 1", "queued": "Total: 2"})
    lab.model.on("Total: 1", slow(2))
    lab.model.on("Total: 2", hang(), usual())
    reader = {"type": "reader", "kinds": ["text"], "prompt": "Read.", "fields": {"total": "number"}}
    pipeline = lab.pipeline({"specialists": {"totals": reader}, "limits": {"model_seconds": 5}})

    assert lab.run("--pipeline", pipeline).statuses == {"first": "ok", "queued": "ok"}
