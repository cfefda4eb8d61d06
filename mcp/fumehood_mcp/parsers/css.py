"""As much of CSS as decides whether text is seen, on a wide screen."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tinycss2
import tinycss2.color4
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from fumehood_mcp.parsers.sight import Colour

Style = dict[str, str]

_WATCHED = re.compile(
    r"display|visibility|opacity|color|background(-color|-image)?|font(-size)?|position|left|right|top|text-indent"
    r"|margin-(left|right|top)|padding-(left|right)|float|vertical-align"
    r"|(max-)?(height|width)|overflow(-[xy])?|clip(-path)?|transform"
)
_OTHER_SCREENS = re.compile(r"max-|print|prefers-|speech")
_LENGTH = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))([a-z%]*)")
_PIXELS = {
    "": 1,
    "px": 1,
    "pt": 4 / 3,
    "pc": 16,
    "in": 96,
    "cm": 37.8,
    "mm": 3.78,
    "rem": 16,
    "vw": 12,
    "vh": 8,
}


class Cascade:
    def __init__(self, page: LexborHTMLParser, sheets: list[str]) -> None:
        self._matched: dict[int, list[tuple[tuple[bool, int], str, str]]] = {}
        for sheet in sheets:
            for selector, declared in _rules(tinycss2.parse_stylesheet(sheet, True, True)):
                weight = _specificity(selector)
                with suppress(SelectolaxError):
                    for node in page.css(selector):
                        self._matched.setdefault(node.mem_id, []).extend(
                            ((important, weight), name, value) for important, name, value in declared
                        )

    def style(self, node_id: int, inline: str | None) -> Style:
        found = self._matched.get(node_id, [])
        if inline:
            found = found + [
                ((important, 10**6), name, value) for important, name, value in _declarations(inline)
            ]
        return {name: value for _, name, value in sorted(found, key=lambda each: each[0])}


def _rules(rules: list[Any]) -> Iterator[tuple[str, list[tuple[bool, str, str]]]]:
    for rule in rules:
        if rule.type == "qualified-rule" and (declared := _declarations(rule.content)):
            for selector in re.split(r",(?![^(]*\))", tinycss2.serialize(rule.prelude)):
                if not re.search(r"::|:(before|after|first-l)", selector):
                    yield selector.strip(), declared
        elif (
            rule.type == "at-rule"
            and rule.content
            and rule.lower_at_keyword in ("media", "layer", "supports")
        ):
            condition = tinycss2.serialize(rule.prelude).lower()
            if not all(_OTHER_SCREENS.search(medium) for medium in condition.split(",")):
                yield from _rules(tinycss2.parse_rule_list(rule.content, True, True))


def _declarations(block: Any) -> list[tuple[bool, str, str]]:
    return [
        (
            each.important,
            each.lower_name,
            tinycss2.serialize([token for token in each.value if token.type != "comment"]).strip().lower(),
        )
        for each in tinycss2.parse_blocks_contents(block, True, True)
        if each.type == "declaration" and _WATCHED.fullmatch(each.lower_name)
    ]


def _specificity(selector: str) -> int:
    elements = len(re.findall(r"(?:^|[\s>+~])[a-zA-Z]", selector))
    return 10_000 * selector.count("#") + 100 * sum(map(selector.count, ".[:")) + elements


def pixels(value: str | None, font_pixels: float = 16) -> float | None:
    if not value or not (length := _LENGTH.fullmatch(value)):
        return None
    unit = {"em": font_pixels, "%": font_pixels / 100}.get(length[2]) or _PIXELS.get(
        length[2], 0 if length[2] in ("em", "%") else None
    )
    return None if unit is None else float(length[1]) * unit


def colour(value: str) -> tuple[Colour | None, float]:
    """A colour and its opacity. The colour is None where only a browser could say."""
    parsed = tinycss2.color4.parse_color(f"#{value}" if re.fullmatch(r"[0-9a-fA-F]{6}", value) else value)
    if not isinstance(parsed, tinycss2.color4.Color) or parsed.space not in ("srgb", "hsl", "hwb"):
        return None, 1
    red, green, blue = (
        round(255 * min(1, max(0, channel or 0))) for channel in parsed.to("srgb").coordinates
    )
    return (red, green, blue), parsed.alpha
