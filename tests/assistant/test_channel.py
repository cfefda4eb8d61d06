import asyncio
import os
import sys
import types
from contextlib import aclosing

import pytest

from fumehood.assisting.plan import make_plan
from fumehood.assisting.session import open_assistant, open_host
from fumehood_core.assistant.channel import Channel, ChannelClosed, Request
from fumehood_core.errors import SetupError


class Count(Request[int]):
    to: int


class Fail(Request[None]):
    expected: bool


class Unlisted(Request[None]):
    pass


async def count(stopped, request):
    try:
        for number in range(request.to):
            yield number
            await asyncio.sleep(0)
    finally:
        stopped.set()


async def fail(stopped, request):
    raise SetupError("Do this instead.") if request.expected else KeyError("someone's " + "words")


@pytest.fixture
async def ends(monkeypatch):
    monkeypatch.setitem(sys.modules, "handlers", types.SimpleNamespace(HANDLERS={Count: count, Fail: fail}))
    stopped, there, back = asyncio.Event(), os.pipe(), os.pipe()
    asking, answering = Channel({}, None), Channel({"test_channel": "handlers"}, stopped)
    await asking.open(os.fdopen(back[0], "rb"), os.fdopen(there[1], "wb"))
    await answering.open(os.fdopen(there[0], "rb"), os.fdopen(back[1], "wb"))
    yield asking, answering, stopped
    await asking.close()
    await answering.close()


async def test_replies_stream_and_leaving_early_cancels_the_work(ends):
    asking, _, stopped = ends
    assert [number async for number in asking.stream(Count(to=3))] == [0, 1, 2]
    stopped.clear()
    async with aclosing(asking.stream(Count(to=10**9))) as numbers:
        await anext(numbers)
    await asyncio.wait_for(stopped.wait(), 10)


async def test_a_fault_is_reported_without_its_words(ends, capsys):
    with pytest.raises(SetupError, match="Do this instead"):
        await ends[0].call(Fail(expected=True))
    with pytest.raises(SetupError, match="KeyError") as fault:
        await ends[0].call(Fail(expected=False))
    assert "someone's words" not in str(fault.value) + capsys.readouterr().err


async def test_only_listed_requests_are_served(ends):
    with pytest.raises(SetupError, match="KeyError"):
        await ends[0].call(Unlisted())
    with pytest.raises(SetupError, match="KeyError"):
        await ends[1].call(Count(to=1))


async def test_a_side_that_has_gone_is_an_error(ends):
    await ends[1].close()
    with pytest.raises(ChannelClosed):
        await ends[0].call(Count(to=1))


async def test_the_zone_starts_in_its_box_and_ends_with_its_input(lab):
    with open_host(lab.settings) as host:
        async with open_assistant(host, make_plan(lab.settings)) as assistant:
            assert not assistant.closed.is_set()
    assert assistant.closed.is_set()
