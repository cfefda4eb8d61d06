"""Whatever the model does, finished work is kept and the exit code tells the truth."""

import time

import pytest

from support.model import cut_off, fail, hang, too_long, usual

TOTALS = ("--extract", "total:number")


def reader(**limits):
    fields = {"type": "reader", "kinds": ["text"], "prompt": "Read.", "fields": {"total": "number"}}
    return {"specialists": {"totals": fields}, "limits": limits}


def bills(count):
    return {f"bill{number:02}": f"Total: {number + 100}" for number in range(count)}


def rate_limit_for(lab, seconds):
    """Returns the times at which requests arrive."""
    arrivals = []

    async def reply(model, request):
        arrivals.append(time.monotonic())
        left = arrivals[0] + seconds - arrivals[-1]
        return await (fail(429, retry_after=seconds) if left > 0 else usual())(model, request)

    lab.model.on("", reply)
    return arrivals


@pytest.mark.parametrize("seconds", [2, pytest.param(10, marks=pytest.mark.slow)])
def test_all_back_off_together_for_as_long_as_the_provider_says(lab, seconds):
    lab.add(bills(60))
    arrivals = rate_limit_for(lab, seconds)

    run = lab.run(*TOTALS)

    assert set(run.statuses.values()) == {"ok"}
    refused = [at for at in arrivals if at < arrivals[0] + seconds]
    assert len(refused) <= 16  # those on their way before the first refusal came back
    assert len(arrivals) == len(refused) + 60


def test_each_fault_fails_one_item_and_the_next_run_retries_only_those(lab):
    lab.add(bills(6) | {name: f"Total: 1 {name}" for name in ("outage", "rejected", "cutoff", "endless")})
    lab.model.on("outage", fail(503))
    lab.model.on("rejected", fail(400))
    lab.model.on("1 cutoff", cut_off())
    lab.model.on("endless", hang())
    pipeline = lab.pipeline(reader(model_seconds=3))

    run = lab.run("--pipeline", pipeline)

    assert {id: status for id, status in run.statuses.items() if status != "ok"} == {
        "cutoff": "answer_cut_off",
        "endless": "model_timeout",
        "outage": "model_unavailable",
        "rejected": "model_rejected",
    }
    asked = {
        name: sum(name in str(request) for request in lab.model.requests) for name in ("outage", "rejected")
    }
    assert (run.returncode, asked) == (1, {"outage": 4, "rejected": 1})

    lab.model.reset()
    again = lab.run("--pipeline", pipeline)
    assert (again.returncode, len(lab.model.requests), len(again.records)) == (0, 4, 10)


def test_a_prompt_past_the_window_is_split_and_not_sent_again(lab):
    lab.add({"long": "A line with nothing to say.\n" * 600 + "Total: 77"})
    lab.model.on(lambda request: len(str(request)) > 12_000, too_long())

    run = lab.run(*TOTALS)

    assert (run.statuses, run.records["long"].result) == ({"long": "ok"}, {"total": 77})
    assert sum(len(str(request)) > 12_000 for request in lab.model.requests) == 1


def test_a_wrong_provider_key_stops_the_run_and_keeps_the_old_records(lab):
    lab.add(bills(3))
    lab.run(*TOTALS)
    lab.add(bills(80))
    lab.model.reset()
    lab.model.on("", fail(401, message="Incorrect API key provided.", code="invalid_api_key"))

    run = lab.run(*TOTALS)

    assert (run.returncode, run.stderr.count("cannot be used"), run.summary.complete) == (2, 1, False)
    assert run.statuses == dict.fromkeys(bills(3), "ok")
    assert len(lab.model.requests) < 40


def test_a_budget_caps_one_run_and_every_item_keeps_its_row(lab):
    lab.add(bills(30))
    pipeline = reader()
    pipeline["specialists"]["totals"]["max_tokens"] = 50

    run = lab.run("--pipeline", lab.pipeline(pipeline), "--budget", 0.0025)

    assert set(run.statuses.values()) == {"ok", "run_budget_exceeded"}
    assert (run.returncode, len(run.records)) == (1, 30)
    assert 0.002 < run.summary.usage.cost_usd <= 0.0025
