"""Gets a valid answer from the model for each part of one document."""

import asyncio
import base64
import json
from dataclasses import dataclass
from typing import Any

from fumehood_agent.reader.briefing import ONE_OF_SEVERAL_PARTS, Briefing
from fumehood_agent.reader.desk import Desk, Reply
from fumehood_agent.reader.parts import Document, Part, halve
from fumehood_agent.reader.validation import BadAnswer, parse_answer
from fumehood_core.errors import ItemError, PromptTooLong
from fumehood_core.records import Turn
from fumehood_core.strings import encodable

_PARTS_AT_ONCE = 4
_MOST_FAILED_PARTS = 3
_CUT_OFF = "it was cut off at the cap on output tokens"


@dataclass(frozen=True, slots=True)
class Answered:
    part: Part
    values: Any
    turns: list[Turn]


class Interview:
    def __init__(self, briefing: Briefing, document: Document, desk: Desk) -> None:
        self._briefing = briefing
        self._document = document
        self._desk = desk

    async def answers(self, parts: list[Part]) -> list[Answered]:
        if len(parts) == 1:
            return await self._answer(parts[0], alone=True)
        # One part's failure does not stop the rest: they are remembered, and a retry repeats only that one.
        waiting = iter(parts)
        answered: list[Answered] = []
        failures: list[Exception] = []

        async def work() -> None:
            while len(failures) < _MOST_FAILED_PARTS and (part := next(waiting, None)):
                try:
                    answered.extend(await self._answer(part, alone=False))
                except Exception as failure:
                    failures.append(failure)

        await asyncio.gather(*(work() for _ in range(_PARTS_AT_ONCE)))
        if failures:
            raise failures[0]
        return sorted(answered, key=lambda answer: answer.part[0].start)

    async def _answer(self, part: Part, *, alone: bool) -> list[Answered]:
        name = f"{part[0].start}-{part[-1].end}"
        if not alone and (kept := await self._desk.recall_part(name)):
            turns = [_describe(part), Turn(role="assistant", content="[remembered from an earlier run]")]
            return [Answered(part, parse_answer(self._briefing.root, kept.decode()), turns)]
        try:
            answered = await self._ask(part, alone)
        except PromptTooLong as error:
            halves = halve(part, self._document.text)
            if halves is None:
                fix = "Lower this reader's max_tokens, shorten its prompt, or use a larger model."
                raise ItemError(
                    error.code, f"Even the smallest part is past the model's context window. {fix}"
                ) from error
            return [answer for half in halves for answer in await self._answer(half, alone=False)]
        if not alone:
            await self._desk.remember_part(name, json.dumps(answered.values).encode())
        return [answered]

    async def _ask(self, part: Part, alone: bool) -> Answered:
        messages = [
            {"role": "system", "content": self._briefing.system + ("" if alone else ONE_OF_SEVERAL_PARTS)},
            {"role": "user", "content": await self._content(part)},
        ]
        reply = await self._desk.ask(messages, self._briefing.response_format)
        turns = [_describe(part), _describe_reply(reply)]
        try:
            return Answered(part, self._accept(reply), turns)
        except BadAnswer as fault:
            request = f"That reply cannot be used: {fault}. Give the whole JSON object again, compactly."
        repair = [{"role": "assistant", "content": _echo(reply)}, {"role": "user", "content": request}]
        reply = await self._desk.ask([*messages, *repair], self._briefing.response_format)
        turns += [Turn(role="user", content=request), _describe_reply(reply)]
        try:
            return Answered(part, self._accept(reply), turns)
        except BadAnswer as fault:
            raise _failure(reply, fault) from fault

    def _accept(self, reply: Reply) -> Any:
        if reply.cut_off:
            raise BadAnswer(_CUT_OFF)
        return self._document.restore(parse_answer(self._briefing.root, reply.text))

    async def _content(self, part: Part) -> Any:
        text = self._document.shown(part)
        pictured = [piece.page for piece in part if piece.pictured]
        if not pictured:
            return text
        pictures = await self._desk.pictures([page for page in pictured if page is not None] or None)
        if len(pictures) < len(pictured):
            raise ItemError("page_not_rendered", "A page could not be made into a picture. Try `make ocr`.")
        urls = [f"data:image/jpeg;base64,{base64.b64encode(picture.jpeg).decode()}" for picture in pictures]
        images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        return [*images, {"type": "text", "text": text}] if text else images


def _echo(reply: Reply) -> str:
    """A bad reply, fit to be sent back: valid UTF-8, not empty, and short if it ran away."""
    said = reply.text[:200] if reply.cut_off else reply.text
    return encodable(said).strip() or "(nothing)"


def _failure(reply: Reply, fault: BadAnswer) -> ItemError:
    if reply.cut_off:
        fix = "Raise this reader's max_tokens, or lower its part_characters."
        return ItemError("answer_cut_off", f"The model's answer was cut off, even when asked again. {fix}")
    fix = "Run again, or use a stronger model."
    return ItemError("bad_answer", f"The model's answer was unusable, even when asked again: {fault}. {fix}")


def _describe(part: Part) -> Turn:
    pictures = sum(piece.pictured for piece in part)
    shown = f"characters {part[0].start} to {part[-1].end} of the text"
    return Turn(
        role="user", content=f"[{shown}; pages as pictures: {pictures}]" if pictures else f"[{shown}]"
    )


def _describe_reply(reply: Reply) -> Turn:
    # A reply can repeat the file's text, so the transcript keeps only its size.
    return Turn(role="assistant", content=f"[a reply of {len(reply.text)} characters]")
