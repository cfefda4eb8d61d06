"""A reader's desk without a lab: replies come from a script, or from the mock's own logic."""

import json

from fumehood_agent.reader import read
from fumehood_agent.reader.desk import Reply
from fumehood_core.parsed import Extracted, Page, Picture
from fumehood_core.pipeline import Reader
from fumehood_mock.model import MockModel
from fumehood_mock.settings import MockSettings


class FakeDesk:
    """Gives the replies in turn, and the last for ever after.

    Each is a dict, a string, a Reply, an exception, or a function from the text shown to one of these.
    """

    def __init__(self, *replies, obey=False):
        self.replies = list(replies)
        self.requests = []
        self.parts = {}
        self._mock = MockModel(MockSettings(obey=obey))

    async def ask(self, messages, response_format):
        request = {"messages": messages, "response_format": response_format}
        self.requests.append(request)
        if not self.replies:
            return Reply((await self._mock.chat(request)).text)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if callable(reply):
            reply = reply(messages[1]["content"])
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, Reply):
            return reply
        return Reply(reply if isinstance(reply, str) else json.dumps(reply))

    async def pictures(self, pages):
        return [Picture(page=page, jpeg=f"page {page}".encode()) for page in pages or [None]]

    async def recall_part(self, name):
        return self.parts.get(name)

    async def remember_part(self, name, value):
        self.parts[name] = value


def reader_of(fields, **settings):
    return Reader.model_validate({"type": "reader", "prompt": "Read it.", "fields": fields, **settings})


def document(*pages):
    if len(pages) == 1 and isinstance(pages[0], str):
        return Extracted(pages=[Page(number=None, text=pages[0])])
    return Extracted(
        pages=[
            Page(number=n, text=page) if isinstance(page, str) else page for n, page in enumerate(pages, 1)
        ]
    )


def read_now(reader, extracted, desk):
    """Reads a short document with no event loop, which the fake desk never needs."""
    try:
        read(reader, extracted, desk).send(None)
    except StopIteration as done:
        return done.value
    raise AssertionError("This reading waits: await read() instead.")


def judge(text, spec, value):
    """The answer when the model gives that value for one field."""
    return read_now(reader_of({"it": spec}), document(text), FakeDesk({"it": value}))
