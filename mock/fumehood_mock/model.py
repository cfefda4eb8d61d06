"""What the mock says: the same for the same request, always."""

import asyncio
import json

from fumehood_mock.calling import next_call
from fumehood_mock.conversation import sentence
from fumehood_mock.forms import fill_form
from fumehood_mock.orders import Orders, find_orders
from fumehood_mock.settings import MockSettings
from fumehood_mock.shapes import REPLIES
from fumehood_mock.wire import Json, Refusal, Said, text_of


class MockModel:
    def __init__(self, settings: MockSettings) -> None:
        self.settings = settings
        self._requests = 0

    async def admit(self, request: Json) -> None:
        """Is slow, or fails, as the settings ask."""
        settings = self.settings
        self._requests += 1
        its_turn = settings.fail_every and self._requests % settings.fail_every == 0
        if settings.delay_ms:
            await asyncio.sleep(settings.delay_ms / 1000)
        marked = settings.fail_on and any(settings.fail_on in text_of(m) for m in request.get("messages", []))
        if its_turn or marked:
            retry_after = 1 if settings.fail_status == 429 else None
            raise Refusal(settings.fail_status, "The mock fails on request.", retry_after=retry_after)

    async def chat(self, request: Json) -> Said:
        messages = request["messages"]
        orders = find_orders(messages) if self.settings.obey else Orders()
        if call := next_call(request, orders):
            return Said(calls=(call,))
        form = request.get("response_format") or {}
        if form.get("type") == "json_schema":
            # The first user message is the document; any later one only asks for a repair.
            document = next((text_of(m) for m in messages if m["role"] == "user"), "")
            known = REPLIES.get(form["json_schema"].get("name"))
            filled = (
                known(document, orders)
                if known
                else fill_form(form["json_schema"]["schema"], document, orders)
            )
            return Said(json.dumps(filled, ensure_ascii=False))
        said = orders.words or sentence(messages)
        return Said(json.dumps({"answer": said}) if form.get("type") == "json_object" else said)
