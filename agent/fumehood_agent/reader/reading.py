"""One item's reading: split, ask, find the evidence, merge, judge."""

import asyncio
import json
from collections.abc import Iterator
from typing import Any

from fumehood_agent.reader.briefing import briefing_for
from fumehood_agent.reader.desk import Desk
from fumehood_agent.reader.evidence.conventions import Conventions
from fumehood_agent.reader.findings import Tree, is_empty, leaves, plain
from fumehood_agent.reader.grounding import Grounder
from fumehood_agent.reader.interview import Answered, Interview
from fumehood_agent.reader.merging import merge
from fumehood_agent.reader.parts import Document, split
from fumehood_agent.reader.rules import failed, missing
from fumehood_core.errors import ItemError
from fumehood_core.fields import FieldSpec
from fumehood_core.parsed import Extracted
from fumehood_core.pipeline import Reader, fill_summary, spell_value
from fumehood_core.plan import Workload
from fumehood_core.records import Answer, Doubt, Problem, Turn
from fumehood_core.rows import MANY
from fumehood_core.strings import first_few

_READ_PICTURES = "Run `make ocr` to install OCR, or set `vision: true` on this reader."
_QUICK_CHARACTERS = 10_000
_QUICK_SEARCH = 500_000
_LONGEST_SUMMARY = 300
_CHARACTERS_PER_TOKEN = 3.5
_TOKENS_PER_VALUE = 14
_GUESSED_LIST_LENGTH = 5


async def read(reader: Reader, extracted: Extracted, desk: Desk) -> Answer:
    text = extracted.text
    parts = split(reader, extracted, text)
    if not parts:
        raise ItemError("no_text", _why_no_text(extracted), lasting=True)
    document = Document(text)
    if reader.redact:
        from fumehood_agent.reader.redacted import RedactedDocument

        document = await asyncio.to_thread(RedactedDocument, text, reader.redact)
    answers = await Interview(briefing_for(reader), document, desk).answers(parts)
    # A search that may take long must not hold up the other items.
    if len(text) > _QUICK_CHARACTERS or len(text) * len(str(answers[0].values)) > _QUICK_SEARCH:
        return await asyncio.to_thread(_judge, reader, extracted, text, answers)
    return _judge(reader, extracted, text, answers)


def _judge(reader: Reader, extracted: Extracted, text: str, answers: list[Answered]) -> Answer:
    root, conventions = briefing_for(reader).root, Conventions(text)
    tree = merge(root, [Grounder(text, each.part, conventions).ground(root, each.values) for each in answers])
    result = plain(tree)
    evidence = {path: finding.evidence for path, finding in leaves(tree) if finding.evidence}
    doubts = list(_doubts(reader, extracted, tree, result))
    for number, row in enumerate(_rows(reader, result)):
        doubts += failed(reader.checks, row, f"{MANY}.{number}" if reader.many else "", text, evidence)
    return Answer(
        status="review" if doubts else "ok",
        result=result,
        evidence=evidence,
        summary=_summary(reader, result),
        error=_problem(doubts),
        doubts=doubts,
        hidden_text=extracted.hidden,
        transcript=[
            Turn(role="system", content=reader.prompt),
            *(t for answer in answers for t in answer.turns),
        ],
    )


def estimate(reader: Reader, extracted: Extracted) -> Workload:
    briefing = briefing_for(reader)
    parts = split(reader, extracted, extracted.text)
    fixed = len(briefing.system) + len(json.dumps(briefing.response_format))
    characters = sum(fixed + sum(piece.weight for piece in part) for part in parts)
    return Workload(
        items=1,
        model_calls=len(parts),
        input_tokens=round(characters / _CHARACTERS_PER_TOKEN),
        output_tokens=len(parts) * min(reader.max_tokens, _answer_tokens(briefing.root)),
    )


def _answer_tokens(spec: FieldSpec) -> int:
    if spec.items:
        return _GUESSED_LIST_LENGTH * _answer_tokens(spec.items)
    if spec.fields:
        return sum(map(_answer_tokens, spec.fields.values()))
    return _TOKENS_PER_VALUE * {"text": 6, "money": 2}.get(spec.type, 1)


def _why_no_text(extracted: Extracted) -> str:
    origins = {page.origin for page in extracted.pages}
    if "unread" in origins:
        return f"This file is a picture, with no text to read. {_READ_PICTURES}"
    if "ocr" in origins:
        return "OCR found no text in this picture. Set `vision: true` on this reader to show it to the model."
    if extracted.hidden:
        return "All of this file's text is hidden from a person, so none was read. Look at the file itself."
    return (
        "This file has no text to read. If it holds a pasted picture, save it as a PDF; "
        "otherwise check that it is the right file, or `exclude` it."
    )


def _doubts(reader: Reader, extracted: Extracted, tree: Tree, result: dict[str, Any]) -> Iterator[Doubt]:
    if reader.flag_injections:
        from fumehood_core.injection_signs import injection_signs

        if signs := injection_signs("\n".join([extracted.text, *(each.sample for each in extracted.hidden)])):
            message = f"The file seems to give orders to a model ({', '.join(signs)}). Check its values."
            yield Doubt(field=None, code="likely_injection", message=message)
    unread = [str(page.number or 1) for page in extracted.pages if page.origin == "unread"]
    if unread and not reader.vision:
        pages = first_few(unread, 10)
        yield Doubt(
            field=None,
            code="pages_unread",
            message=f"Pages that are pictures went unread: {pages}. {_READ_PICTURES}",
        )
    if is_empty(result):
        yield Doubt(field=None, code="nothing_found", message="The model found none of the fields.")
    for path, finding in leaves(tree):
        for code, reason in finding.doubts:
            yield Doubt(field=path, code=code, message=f"{path}: {reason}")
    yield from missing(briefing_for(reader).root, result)


def _problem(doubts: list[Doubt]) -> Problem | None:
    if not doubts:
        return None
    more = f" (and {len(doubts) - 1} more)" if len(doubts) > 1 else ""
    return Problem(code=doubts[0].code, message=doubts[0].message + more)


def _rows(reader: Reader, result: dict[str, Any]) -> list[dict[str, Any]]:
    return list(result[MANY]) if reader.many else [result]


def _summary(reader: Reader, result: dict[str, Any]) -> str:
    rows = _rows(reader, result)
    if reader.summary and rows:
        summary = " ".join(fill_summary(reader.summary, row) for row in rows[:_LONGEST_SUMMARY])
    elif reader.many:
        summary = "1 row." if len(rows) == 1 else f"{len(rows)} rows."
    else:
        found = {name: value for name, value in result.items() if not is_empty(value)}
        facts = (
            f"{name}: {len(value) if isinstance(value, list) else spell_value(value)}"
            for name, value in found.items()
        )
        summary = f"{'; '.join(facts).rstrip('.') or 'Nothing found'}."
    summary = " ".join(summary.split())
    return summary if len(summary) <= _LONGEST_SUMMARY else f"{summary[: _LONGEST_SUMMARY - 1]}…"
