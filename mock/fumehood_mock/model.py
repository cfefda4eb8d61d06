"""What the mock says: the same for the same request, always."""

import asyncio
import json

from fumehood_mock.forms import fill_form
from fumehood_mock.orders import Orders, find_orders
from fumehood_mock.settings import MockSettings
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
        if call := _next_call(request, orders):
            return Said(calls=(call,))
        form = request.get("response_format") or {}
        if form.get("type") == "json_schema":
            # The first user message is the document; any later one only asks for a repair.
            document = next((text_of(m) for m in messages if m["role"] == "user"), "")
            filled = fill_form(form["json_schema"]["schema"], document, orders)
            return Said(json.dumps(filled, ensure_ascii=False))
        sentence = orders.words or _sentence(messages[-1])
        return Said(json.dumps({"answer": sentence}) if form.get("type") == "json_object" else sentence)


def _next_call(request: Json, orders: Orders) -> tuple[str, str] | None:
    """Calls each tool that it was ordered to; else, once a question, the one that fits best."""
    if not request.get("tools") or request.get("tool_choice") == "none":
        return None
    messages = request["messages"]
    asked = max((n for n, message in enumerate(messages) if message["role"] == "user"), default=0)
    called = {call["function"]["name"] for m in messages[asked:] for call in m.get("tool_calls") or []}
    for name in orders.tools:
        if name not in called:
            return name, "{}"
    if called:
        return None
    question = text_of(messages[asked])
    tools = [tool["function"] for tool in request["tools"]]
    if isinstance(choice := request.get("tool_choice"), dict):
        tools = [tool for tool in tools if tool["name"] == choice["function"]["name"]]
    tool = max(tools, key=lambda tool: tool["name"].rpartition("_")[2] in question)
    parameters = tool.get("parameters") or {}
    arguments = {
        name: question if parameters["properties"][name].get("type") == "string" else 1
        for name in parameters.get("required", [])
    }
    return tool["name"], json.dumps(arguments)


def _sentence(last: Json) -> str:
    text = text_of(last)
    if last["role"] != "tool":
        return f"This is the mock model, a fake that understands nothing. You said: {text[:200]}"
    try:
        facts = ", ".join(f"{name} {value}" for name, value in json.loads(text).items())
    except (ValueError, AttributeError):
        facts = text[:200]
    return f"The tool reports {facts or 'nothing'}."
