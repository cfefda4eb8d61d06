"""Checks one statement of the model's against the passages that it was shown."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from fumehood_assistant.answers.briefing import Quote, Statement
from fumehood_assistant.answers.figures import missing_from, values_in
from fumehood_assistant.answers.months import wrong_months
from fumehood_core.assistant.answering import Citation
from fumehood_core.assistant.searching import Hit

_SHORT_QUOTE = 12
_CITATION_MARK = re.compile(r"(?:[ ]|(?<=[.!?]))(?:\[\d\d?\]){1,20}(?=[.!?]?$)")
_REST_OF_WORD = 60


class Unproven(Exception):
    """The message goes back to the model."""


@dataclass(frozen=True)
class Proven:
    text: str
    citations: list[Citation]


def verify(statement: Statement, passages: Sequence[Hit], question: str) -> Proven:
    text = _CITATION_MARK.sub("", _folded(statement.text))
    if not (text and statement.quotes):
        raise Unproven("it needs a text and a quote")
    citations = [_find(quote, passages) for quote in statement.quotes]
    if not any(_bears_on(citation.quote, text) for citation in citations):
        raise Unproven("its quotes are too short to prove it")
    claim = _less_places(text, citations)
    # An answer repeats the question's invoice number or year, which the passage has on another line.
    for figure in _unquoted(claim, citations):
        if not missing_from(values_in(question), figure):
            citations += _lines_with(figure, [passages[quote.passage - 1] for quote in statement.quotes])[:1]
    quoted = "\n".join(citation.quote for citation in citations)
    if unquoted := _unquoted(claim, citations) + wrong_months(claim, quoted):
        raise Unproven(f"none of its quotes holds {', '.join(unquoted[:5])}, written that way")
    return Proven(text, list(dict.fromkeys(citations)))


def _find(quote: Quote, passages: Sequence[Hit]) -> Citation:
    """Widened to whole words, so that `paid` is not cut from `unpaid`, nor 100 from 1000."""
    if not 1 <= quote.passage <= len(passages):
        raise Unproven(f"there is no passage {quote.passage}")
    passage, wanted = passages[quote.passage - 1], _folded(quote.quote)
    text = _folded(passage.text)
    if not wanted or wanted not in text:
        raise Unproven(f"its quote is not in passage {quote.passage}")
    alone = f" {text} ".find(f" {wanted} ")
    start = alone if alone >= 0 else text.index(wanted)
    before = text[:start].rpartition(" ")[2][-_REST_OF_WORD:]
    after = text[start + len(wanted) :].partition(" ")[0][:_REST_OF_WORD]
    return Citation(id=passage.id, page=passage.page, quote=before + wanted + after)


def _bears_on(quote: str, text: str) -> bool:
    """`the` stands in any passage."""
    telling = re.findall(r"\d+|\w{4,}|[A-Z]{2,}|[^\W\x00-\u024f]{2}", quote)
    return len(quote) >= _SHORT_QUOTE or any(word.casefold() in text.casefold() for word in telling)


def _less_places(text: str, citations: list[Citation]) -> str:
    """The digits in a cited file's name, and its page, are ours."""
    for citation in citations:
        text = re.sub(rf"(?<![\w.,]){re.escape(citation.id)}(?!\w|[.,]\d)", " ", text)
        text = re.sub(rf"\bpage {citation.page}(?!\w|[.,]\d)", " ", text, flags=re.IGNORECASE)
    return text


def _unquoted(claim: str, citations: list[Citation]) -> list[str]:
    return missing_from({value for citation in citations for value in values_in(citation.quote)}, claim)


def _lines_with(figure: str, passages: list[Hit]) -> list[Citation]:
    return [
        Citation(id=passage.id, page=passage.page, quote=_folded(line))
        for passage in passages
        for line in passage.text.splitlines()
        if not missing_from(values_in(line), figure)
    ]


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
