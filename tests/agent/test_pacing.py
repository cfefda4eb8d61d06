import asyncio
import time

from fumehood_agent.pacing import FIRST_WIDTH, WIDEST, Pace


async def widest(pace, calls, seconds=lambda running: 0.3, refuse=lambda running: False):
    """The most calls at once in the last fifth, against a provider whose latency is `seconds`."""
    running, seen = 0, []

    async def call():
        nonlocal running
        async with pace.turn():
            running += 1
            sent_at, load = time.monotonic(), running
            seen.append(load)
            await asyncio.sleep(0.001)
            pace.pushed_back(sent_at) if refuse(load) else pace.answered(seconds(load))
            running -= 1

    await asyncio.gather(*(call() for _ in range(calls)))
    return max(seen[-calls // 5 :])


async def test_it_widens_while_the_provider_keeps_pace():
    assert await widest(Pace(None), 1500) == WIDEST


async def test_it_stays_narrow_for_a_server_that_queues():
    assert await widest(Pace(None), 400, seconds=lambda running: 2.0 * running) <= 3 * FIRST_WIDTH


async def test_it_narrows_to_what_the_provider_accepts():
    assert await widest(Pace(None), 600, refuse=lambda running: running > 6) <= 8


async def test_a_set_concurrency_is_never_exceeded():
    assert await widest(Pace(3), 100) == 3


async def test_everyone_waits_out_a_pause():
    pace = Pace(None)
    start = time.monotonic()
    pace.pushed_back(start, 0.2)

    async def sent_at():
        async with pace.turn():
            return time.monotonic()

    assert min(await asyncio.gather(*(sent_at() for _ in range(5)))) >= start + 0.2


async def test_calls_that_hang_do_not_keep_the_rest_waiting(monkeypatch):
    monkeypatch.setattr("fumehood_agent.pacing.STALL_SECONDS", 0.01)
    pace = Pace(None)

    async def call(seconds):
        async with pace.turn():
            await asyncio.sleep(seconds)

    hung = [asyncio.create_task(call(3600)) for _ in range(FIRST_WIDTH + 3)]
    await asyncio.sleep(0)
    await asyncio.wait_for(call(0), 5)
    assert not any(task.done() for task in hung)
    for task in hung:
        task.cancel()
