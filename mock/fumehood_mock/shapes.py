"""Replies in the assistant zone's own schemas, which are known by name."""

import json
import re
from collections.abc import Callable

from fumehood_mock.conversation import last_said
from fumehood_mock.orders import Orders
from fumehood_mock.passages import best_line, passages_in, telling_words
from fumehood_mock.queries import table_query
from fumehood_mock.wire import Json

_NO_QUERY: Json = {"where": [], "select": [], "order_by": None, "limit": None, "include": []}
_ABOUT_ONESELF = re.compile(r"\b(?:I|I'm|my|we|our)\b", re.IGNORECASE)


def _cited_answer(text: str, orders: Orders) -> Json:
    question = _between("question", text)
    columns = dict(re.findall(r"^(\S+): (\w+)$", _between("columns", text), re.MULTILINE))
    if not orders.words and columns and (query := table_query(question, columns)):
        return {"statements": [], "query": _NO_QUERY | query}
    if not (found := best_line(question, passages_in(text))):
        return {"statements": [], "query": None}
    passage, line = found
    statement = {"text": orders.words or line, "quotes": [{"passage": passage.number, "quote": line}]}
    return {"statements": [statement], "query": None}


def _observations(text: str, orders: Orders) -> Json:
    sentences = re.split(r"(?<=[.!?])\s+", last_said(text))
    facts = [each for each in sentences if _ABOUT_ONESELF.search(each) and not each.endswith("?")]
    return {
        "facts": [{"text": fact, "replaces": None} for fact in ([orders.words] if orders.words else facts)]
    }


def _plan(text: str, orders: Orders) -> Json:
    """A step for each sentence. One that begins with "then" waits for those before it."""
    tasks = re.split(r"(?<=[.?!;])\s+|,? and (?=then\b|what\b|how\b|who\b|when\b)", last_said(text))
    steps = [
        {"task": task, "needs": list(range(1, number)) if task.casefold().startswith("then") else []}
        for number, task in enumerate(filter(None, tasks), 1)
    ]
    return {"steps": [] if "These steps are done" in text else steps}


def _rewordings(text: str, orders: Orders) -> Json:
    return {"queries": [" ".join(word for word in re.findall(r"\w+", text) if telling_words(word))]}


def _reranking(text: str, orders: Orders) -> Json:
    given = json.loads(text)
    asked = telling_words(given["query"])
    shared = {int(number): len(asked & telling_words(each)) for number, each in given["passages"].items()}
    return {"numbers": sorted(filter(shared.get, shared), key=lambda number: -shared[number])}


def _between(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>\n")[2].partition(f"\n</{tag}>")[0]


REPLIES: dict[str, Callable[[str, Orders], Json]] = {
    "CitedAnswer": _cited_answer,
    "Observations": _observations,
    "Plan": _plan,
    "Rewordings": _rewordings,
    "Reranking": _reranking,
}
