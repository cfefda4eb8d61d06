"""A model's server that ignores `stream`, and answers in one piece."""

import pytest

from fumehood_assistant import models
from fumehood_assistant.context import Context
from fumehood_core.assistant.callers import Caller
from fumehood_mock import app
from support.assistant import open_zone
from support.model import call, say


async def streamed(zone):
    model = await models.chat_model(Context(zone, Caller(name="ada")), streaming=True)
    return await model.ainvoke("Hi")


async def test_it_is_asked_again_once_and_then_never_for_a_stream(lab, monkeypatch):
    monkeypatch.setattr(app, "stream_events", lambda request, whole: whole)
    lab.model.on("", say("Hello."), say("Hello."), call("search", query="x"))
    async with open_zone(lab) as zone:
        assert (await streamed(zone)).text == "Hello."
        assert (await streamed(zone)).tool_calls[0]["args"] == {"query": "x"}
    assert [bool(request.get("stream")) for request in lab.model.requests] == [True, False, False]


async def test_a_model_that_has_streamed_is_not_asked_twice(lab):
    lab.model.on("", say("Hello."), say(""))
    async with open_zone(lab) as zone:
        assert [(await streamed(zone)).text for _ in range(2)] == ["Hello.", ""]
    assert len(lab.model.requests) == 2


@pytest.mark.slow
def test_ask_prints_its_answer(lab, monkeypatch):
    monkeypatch.setattr(app, "stream_events", lambda request, whole: whole)
    lab.model.on("", say("Hello."))
    assert lab.fumehood("ask", "Hi").stdout == "Hello.\n"
