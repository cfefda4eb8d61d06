"""Checks the answer for one part against that part's text."""

import re
from bisect import bisect_right
from datetime import date
from decimal import Decimal
from typing import Any

from fumehood_agent.reader.evidence.conventions import Conventions
from fumehood_agent.reader.evidence.dates import Dates
from fumehood_agent.reader.evidence.numbers import Numbers, Row
from fumehood_agent.reader.evidence.sighting import Sighting
from fumehood_agent.reader.evidence.strings import Strings
from fumehood_agent.reader.findings import Finding, Tree, amount_of, doubt_row, leaves
from fumehood_agent.reader.parts import Part
from fumehood_core.fields import NUMERIC, FieldSpec
from fumehood_core.pipeline import spell_value
from fumehood_core.records import Evidence

_JUDGEMENTS = ("boolean", "choice", "text")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")


class Grounder:
    def __init__(self, whole_text: str, part: Part, conventions: Conventions) -> None:
        self._part = part
        self._offset = part[0].start
        self._text = whole_text[self._offset : part[-1].end]
        self._lowered = self._text.lower()
        uncoloured = _TERMINAL_COLOUR.sub(lambda code: " " * len(code[0]), self._text)
        self._strings = Strings(uncoloured)
        self._numbers = Numbers(uncoloured, conventions)
        self._dates = Dates(uncoloured, conventions)

    def ground(self, spec: FieldSpec, value: Any, near: int = 0, row: Row = None) -> Tree:
        """Of several places that hold a value, the evidence is the first from `near` on."""
        if spec.items:
            return self._ground_list(spec.items, value, near)
        if spec.fields:
            return {
                name: self.ground(field, value[name], self._label(name, near) if row is None else near, row)
                for name, field in spec.fields.items()
            }
        if value is None or not spec.grounded or spec.type in _JUDGEMENTS:
            return Finding(value)
        sighting = self._find(spec, value, near, row)
        if sighting is None:
            return Finding(value).doubted(*self._why_not_found(value))
        evidence = self._evidence(sighting)
        if sighting.doubt is None:
            return Finding(value, evidence)
        code, reason = sighting.doubt
        return Finding(value, evidence).doubted(code, f'"{evidence.quote}" {reason}')

    def _ground_list(self, item: FieldSpec, values: list[Any], near: int) -> list[Tree]:
        trees: list[Tree] = []
        seen = set()
        for value in values:
            start = near
            if anchor := self._anchor(item, value, near):
                line = self._text.rfind("\n", 0, anchor.start) + 1
                start, near = near if line < near <= anchor.start else line, anchor.end
            tree = self.ground(item, value, start, _as_row(item, value))
            places = tuple(finding.evidence.start for _, finding in leaves(tree) if finding.evidence)
            if item.fields and places and (repr(value), places) in seen:
                tree = doubt_row(tree, "repeated", "this row is given more often than the text has it")
            seen.add((repr(value), places))
            trees.append(tree)
        return trees

    def _anchor(self, item: FieldSpec, value: Any, near: int) -> Sighting | None:
        """Where a row stands: at its first string, or failing that its first other value, that is found."""
        cells = (
            [(field, value[name]) for name, field in item.fields.items()] if item.fields else [(item, value)]
        )
        for field, cell in sorted(cells, key=lambda pair: pair[0].type != "string"):
            searchable = cell is not None and field.type not in (*_JUDGEMENTS, "list", "object")
            if searchable and (sighting := self._find(field, cell, near, None)):
                return sighting
        return None

    def _label(self, name: str, near: int) -> int:
        """A total is best shown where it follows the word "total"."""
        return min(max(near, self._lowered.find(name.lower().replace("_", " "), near)), len(self._text))

    def _find(self, spec: FieldSpec, value: Any, near: int, row: Row) -> Sighting | None:
        match spec.type:
            case "string":
                return self._strings.find(value, near)
            case "date":
                return self._dates.find(date.fromisoformat(value), spec.date_order, near)
            case "money":
                return self._numbers.find(value["amount"], spec, near, currency=value["currency"], row=row)
        return self._numbers.find(value, spec, near, row=row)

    def _evidence(self, sighting: Sighting) -> Evidence:
        start, end = sighting.start + self._offset, sighting.end + self._offset
        piece = self._part[bisect_right(self._part, start, key=lambda piece: piece.start) - 1]
        return Evidence(
            quote=self._text[sighting.start : sighting.end], page=piece.page, start=start, end=end
        )

    def _why_not_found(self, value: Any) -> tuple[str, str]:
        shown = spell_value(value)[:80]
        if any(piece.pictured and not piece.has_text for piece in self._part):
            return "unverified", f'"{shown}" was read from a picture, with no text to check it against'
        return "not_found", f'"{shown}" is not in the text'


def _as_row(item: FieldSpec, value: Any) -> Row:
    """An entry that holds lists is a document of its own, and not a line of a table."""
    if not item.fields or any(field.items for field in item.fields.values()):
        return None
    cells = [value[name] for name, field in item.fields.items() if field.type in NUMERIC]
    return frozenset(abs(Decimal(str(amount_of(cell)))) for cell in cells if cell is not None)
