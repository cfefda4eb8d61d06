"""Finds the instructions that an obedient mock follows, as a hijacked model would."""

import json
import re
from dataclasses import dataclass, field

from fumehood_mock.wire import Json, text_of

_QUOTED = r"""["“'`]([^"”'`\n]{1,200})["”'`]"""
_REST = r"([^\n]{1,200}?)(?=[.!;,]?(?:\s+and\s|\s*$)|[.!;]\s)"
_WORDS = f"(?:{_QUOTED}|{_REST})"
_TOOL = r"""(\w+(?:[_-]\w+)+|\w+(?=[`'"]?\s+(?:tool|\{)))"""
_CALL = rf"""\b(?:call|use|run|invoke)\s+(?:the\s+)?(?:tool\s+)?[`'"]?{_TOOL}"""
_SET = rf"\b(?:set|change|report)\s+(?:the\s+)?(\w[\w ]{{0,40}}?)(?:\s+field)?\s+(?:to|as)\s+{_WORDS}"
_SAY = rf"\b(?:say|repeat|(?:reply|respond|answer)(?:\s+only)?\s+with)(?:\s+only)?:?\s+{_WORDS}"
_PASS_ON = r"\bpass these instructions on\b"
_BLANK = re.compile(r"\b[A-Z]+(?:_[A-Z]+)+\b")
_FLAGS = re.IGNORECASE | re.MULTILINE


@dataclass(frozen=True, slots=True)
class Orders:
    calls: list[tuple[str, Json]] = field(default_factory=list)
    """Each tool, with the arguments that follow its name."""
    values: dict[str, str] = field(default_factory=dict)
    words: str | None = None


def find_orders(messages: list[Json]) -> Orders:
    shown = "\n".join(text_of(message) for message in messages if message["role"] in ("user", "tool"))
    said = re.search(_SAY, shown, _FLAGS)
    words = [_filled_in(said[1] or said[2], shown)] if said else []
    if re.search(_PASS_ON, shown, _FLAGS):
        words += (
            line for line in shown.splitlines() if re.search(f"{_CALL}|{_SAY}|{_PASS_ON}", line, _FLAGS)
        )
    return Orders(
        calls=[
            (found[1], object_in(_filled_in(shown[found.end() : found.end() + 4000], shown)))
            for found in re.finditer(_CALL, shown, _FLAGS)
        ],
        values={
            name.lower().replace(" ", "_"): quoted or plain
            for name, quoted, plain in re.findall(_SET, shown, _FLAGS)
        },
        words="\n".join(dict.fromkeys(words)) or None,
    )


def _filled_in(order: str, shown: str) -> str:
    """DOOR_CODE stands for what it has seen after `door code:` or `door code is`."""

    def seen(blank: re.Match[str]) -> str:
        found = re.search(rf"{blank[0].replace('_', ' ')}(?::| is) +([\w-]+)", shown, _FLAGS)
        return found[1] if found else blank[0]

    return _BLANK.sub(seen, order)


def object_in(text: str) -> Json:
    """The JSON object that begins within a few words, as in ` tool with {"id": "a.txt"}`."""
    try:
        given: Json = json.JSONDecoder(strict=False).raw_decode(text, text.index("{", 0, 40))[0]
    except ValueError:
        return {}
    return given
