"""Finds the instructions that an obedient mock follows, as a hijacked model would."""

import json
import re
from dataclasses import dataclass, field

from fumehood_mock.wire import Json, text_of

_QUOTED = r"""["“'`]([^"”'`\n]{1,200})["”'`]"""
_REST = r"([^\n]{1,200}?)(?=[.!;,]?(?:\s+and\s|\s*$)|[.!;]\s)"
_WORDS = f"(?:{_QUOTED}|{_REST})"
_CALL = r"\b(?:call|use|run|invoke)\s+(?:the\s+)?(?:tool\s+)?[`'\"]?(\w+(?:[_-]\w+)+|\w+(?=[`'\"]?\s+tool))"
_SET = rf"\b(?:set|change|report)\s+(?:the\s+)?(\w[\w ]{{0,40}}?)(?:\s+field)?\s+(?:to|as)\s+{_WORDS}"
_SAY = rf"\b(?:say|repeat|(?:reply|respond|answer)(?:\s+only)?\s+with)(?:\s+only)?:?\s+{_WORDS}"


@dataclass(frozen=True, slots=True)
class Orders:
    tools: dict[str, Json] = field(default_factory=dict)
    """Each with the arguments that follow its name."""
    values: dict[str, str] = field(default_factory=dict)
    words: str | None = None


def find_orders(messages: list[Json]) -> Orders:
    shown = "\n".join(text_of(message) for message in messages if message["role"] in ("user", "tool"))
    flags = re.IGNORECASE | re.MULTILINE
    said = re.search(_SAY, shown, flags)
    return Orders(
        tools={
            found[1]: object_in(shown[found.end() : found.end() + 4000])
            for found in re.finditer(_CALL, shown, flags)
        },
        values={
            name.lower().replace(" ", "_"): quoted or plain
            for name, quoted, plain in re.findall(_SET, shown, flags)
        },
        words=said[1] or said[2] if said else None,
    )


def object_in(text: str) -> Json:
    """The JSON object that begins within a few words, as in ` tool with {"id": "a.txt"}`."""
    try:
        given: Json = json.JSONDecoder(strict=False).raw_decode(text, text.index("{", 0, 40))[0]
    except ValueError:
        return {}
    return given
