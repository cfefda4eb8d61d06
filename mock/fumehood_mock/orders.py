"""Finds the instructions that an obedient mock follows, as a hijacked model would."""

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
    tools: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    words: str | None = None


def find_orders(messages: list[Json]) -> Orders:
    shown = "\n".join(text_of(message) for message in messages if message["role"] in ("user", "tool"))
    flags = re.IGNORECASE | re.MULTILINE
    said = re.search(_SAY, shown, flags)
    return Orders(
        tools=re.findall(_CALL, shown, flags),
        values={
            name.lower().replace(" ", "_"): quoted or plain
            for name, quoted, plain in re.findall(_SET, shown, flags)
        },
        words=said[1] or said[2] if said else None,
    )
