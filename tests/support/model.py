"""The mock, served in a thread, with replies that a test scripts.

with ScriptedModel() as model:
    model.on("Acme", fail(429, retry_after=1), answer({"total": 12.5}))
"""

import asyncio
import json
import socket
import threading

import uvicorn

from fumehood_mock.app import application
from fumehood_mock.model import MockModel
from fumehood_mock.settings import MockSettings
from fumehood_mock.wire import Refusal, Said, text_of


def _always(said):
    async def reply(model, request):
        return said

    return reply


def say(text):
    return _always(Said(text))


def answer(value):
    return say(json.dumps(value))


def call(tool, /, **arguments):
    return _always(Said(calls=((tool, json.dumps(arguments)),)))


def calls(*asked, text=""):
    """Several in one reply. Each is a tool and its arguments, as a dict or as the text to send."""
    written = ((tool, given if isinstance(given, str) else json.dumps(given)) for tool, given in asked)
    return _always(Said(text, tuple(written)))


def cut_off(text='{"unfinished": "'):
    return _always(Said(text, cut_off=True))


def usual():
    """What the mock would say unscripted."""
    return MockModel.chat


def fail(status, retry_after=None, *, message="The scripted model fails.", code=None):
    async def reply(model, request):
        raise Refusal(status, message, code, retry_after)

    return reply


def too_long():
    """OpenAI's refusal of a prompt past the context window."""
    return fail(
        400, message="This model's maximum context length is 8192 tokens.", code="context_length_exceeded"
    )


def slow(seconds, then=None):
    async def reply(model, request):
        await asyncio.sleep(seconds)
        return await (then or usual())(model, request)

    return reply


def hang():
    """Never answers, until `reset()` or the end."""

    async def reply(model, request):
        await model.released.wait()
        raise Refusal(503, "The scripted model was hanging.")

    return reply


class ScriptedModel(MockModel):
    """`.settings = MockSettings(...)` makes it misbehave as the shipped mock can."""

    def __init__(self, **settings):
        self._first_settings = MockSettings(**settings)
        super().__init__(self._first_settings)
        self.requests = []
        self.released = asyncio.Event()
        self._rules = []

    def on(self, when, *replies):
        """Gives the replies in turn, and the last for ever after. The newest matching rule wins.

        `when` is a text that some message holds ("" for any), or a predicate on the request's body.
        """
        matches = when if callable(when) else lambda body: any(when in text_of(m) for m in body["messages"])
        self._rules.insert(0, (matches, list(replies)))

    def reset(self):
        released, self.released = self.released, asyncio.Event()
        self._loop.call_soon_threadsafe(released.set)
        self.settings = self._first_settings
        self._rules.clear()
        self.requests.clear()

    async def admit(self, request):
        self.requests.append(request)
        await super().admit(request)

    async def chat(self, request):
        for matches, replies in self._rules:
            if matches(request):
                return await (replies.pop(0) if len(replies) > 1 else replies[0])(self, request)
        return await super().chat(request)

    def __enter__(self):
        listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        config = uvicorn.Config(
            application(self),
            log_config=None,
            lifespan="off",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        self._loop = asyncio.new_event_loop()
        serving = self._server.serve([listener])
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[serving], daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self.reset()
        self._server.should_exit = True
        self._thread.join()
        self._loop.close()
