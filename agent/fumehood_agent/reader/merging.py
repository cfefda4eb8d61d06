"""Joins the answers for a long document's parts. Where they disagree, a person decides."""

from typing import Any, cast

from fumehood_agent.reader.evidence.strings import essence
from fumehood_agent.reader.findings import Finding, Tree, doubt_row, plain
from fumehood_core.fields import FieldSpec
from fumehood_core.pipeline import spell_value


def merge(spec: FieldSpec, trees: list[Tree]) -> Tree:
    if len(trees) == 1:
        return trees[0]
    if spec.fields:
        objects = cast(list[dict[str, Tree]], trees)
        return {name: merge(field, [tree[name] for tree in objects]) for name, field in spec.fields.items()}
    if spec.items:
        return _merge_lists(spec.items, cast(list[list[Tree]], trees))
    return _merge_values(
        spec, [finding for finding in cast(list[Finding], trees) if finding.value is not None]
    )


def _merge_values(spec: FieldSpec, given: list[Finding]) -> Finding:
    if not given:
        return Finding(None)
    if spec.type == "text":
        return Finding("\n\n".join(dict.fromkeys(finding.value for finding in given)))
    given.sort(
        key=lambda finding: (bool(finding.doubts), spec.type == "money" and not finding.value["currency"])
    )
    chosen = given[0]
    if rivals := [finding.value for finding in given if not _agree(finding.value, chosen.value)]:
        values = list(dict.fromkeys(spell_value(value)[:80] for value in (chosen.value, *rivals)))
        return chosen.doubted("conflict", f"parts of the document disagree: {'; '.join(values[:5])}")
    return chosen


def _merge_lists(item: FieldSpec, lists: list[list[Tree]]) -> list[Tree]:
    if item.type in ("string", "choice"):
        by_value: dict[str, list[Tree]] = {}
        for entry in (entry for entries in lists for entry in entries):
            by_value.setdefault(plain(entry).casefold(), []).append(entry)
        return [merge(item, same) for same in by_value.values()]
    rows: list[Tree] = []
    for entries in filter(None, lists):
        first, *rest = entries
        if item.fields and rows and _could_be_one(plain(rows[-1]), plain(first)):
            first = doubt_row(
                first, "split_row", "this row and the one before may be one, cut between two parts"
            )
        rows += [first, *rest]
    return rows


def _could_be_one(earlier: dict[str, Any], later: dict[str, Any]) -> bool:
    return all(isinstance(value, list) or _agree(value, later[name]) for name, value in earlier.items())


def _agree(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return all(_agree(value, other[key]) for key, value in one.items())
    if isinstance(one, str) and isinstance(other, str):
        return essence(one) == essence(other)
    return one is None or other is None or bool(one == other)
