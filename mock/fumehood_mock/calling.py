"""Chooses a tool, and its arguments."""

import json
import re

from fumehood_mock.arguments import least
from fumehood_mock.conversation import REVIEWED, question_in, recalled
from fumehood_mock.orders import Orders, object_in
from fumehood_mock.passages import telling_words
from fumehood_mock.queries import table_query
from fumehood_mock.wire import Json, text_of

_HANDOFF = "transfer_to_"
_NAMED_IN_A_QUESTION = {"url": r"https?://\S*[\w/]", "id": r"[\w./-]+\.[a-z]\w{1,4}\b"}
_ASKS = re.compile(
    r"\?|\b(?:what|when|where|which|who|why|how|find|search|list|show|summari[sz]e|tell)\b", re.IGNORECASE
)


def next_call(request: Json, orders: Orders) -> tuple[str, str] | None:
    """Makes each call that it was ordered to; else, once a question, the one that fits best."""
    choice = request.get("tool_choice")
    if not request.get("tools") or choice == "none":
        return None
    messages = request["messages"]
    asked = max((n for n, message in enumerate(messages) if message["role"] == "user"), default=0)
    made = [call["function"] for m in messages[asked:] for call in m.get("tool_calls") or []]
    called = {call["name"] for call in made}
    tools = {tool["function"]["name"]: tool["function"] for tool in request["tools"]}
    question = question_in(messages[asked])
    for name, given in orders.calls:
        if not any(call["name"] == name and _has(call, given) for call in made):
            return name, _arguments(tools.get(name, {}), question, given)
    if isinstance(choice, dict):
        name = choice["function"]["name"]
        return None if called else (name, _arguments(tools[name], question))
    if any(not name.startswith(_HANDOFF) and name != "load_skill" for name in called):
        return None
    if choice != "required" and (question.startswith(REVIEWED) or recalled(messages, question)):
        return None
    offered = {name: tool for name, tool in tools.items() if name not in called}
    if fitting := _fitting(offered, question, text_of(messages[0])):
        return fitting, _arguments(tools[fitting], question)
    if choice == "required":
        return next(iter(tools)), _arguments(next(iter(tools.values())), question)
    return None


def _has(call: Json, arguments: Json) -> bool:
    return arguments.items() <= object_in(call.get("arguments", "")).items()


def _fitting(tools: dict[str, Json], question: str, own_prompt: str) -> str | None:
    words = telling_words(question)
    own = [name for name in tools if not name.startswith(_HANDOFF) and name not in ("replan", "load_skill")]

    def shared(text: str) -> int:
        return len(words & telling_words(text))

    def purpose(name: str) -> str:
        """A description's first sentence says what such a tool does, and the rest what it is for."""
        return f"{name.removeprefix(_HANDOFF)} {tools[name].get('description', '').partition('. ')[2]}"

    if named := [name for name in own if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", question)]:
        return named[0]
    handoffs = [name for name in tools if name.startswith(_HANDOFF)]
    best = max(handoffs, key=lambda name: shared(purpose(name)), default=None)
    if best and shared(purpose(best)) > shared(own_prompt if own else ""):
        return best
    if "load_skill" in tools and shared(tools["load_skill"].get("description", "").partition("\n")[2]):
        return "load_skill"
    if (tables := [name for name in own if "measures" in _properties(tools[name])]) and table_query(question):
        return tables[0]
    if searches := [name for name in own if name.endswith("search")]:
        return searches[0] if _ASKS.search(question) else None
    plain = [name for name in own if not _properties(tools[name])]
    by_name = [name for name in own if re.split("[_-]", name)[-1] in question]
    return next(iter(by_name or plain), None)


def _properties(tool: Json) -> Json:
    properties: Json = (tool.get("parameters") or {}).get("properties", {})
    return properties


def _arguments(tool: Json, question: str, given: Json | None = None) -> str:
    """A JSON object in the question, or in the order, gives arguments."""
    needed = least({"type": "object"} | (tool.get("parameters") or {}), question)
    for name, pattern in _NAMED_IN_A_QUESTION.items():
        if name in needed and (found := re.search(pattern, question)):
            needed[name] = found[0]
    if given is None:
        given = (
            object_in(question.partition(tool["name"])[2])
            or ("measures" in _properties(tool) and table_query(question))
            or {}
        )
    return json.dumps(needed | given)
