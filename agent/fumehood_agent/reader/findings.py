"""An answer as a tree, in which each value carries its own evidence and doubts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from fumehood_core.records import Evidence


@dataclass(frozen=True, slots=True)
class Finding:
    value: Any
    evidence: Evidence | None = None
    doubts: tuple[tuple[str, str], ...] = ()
    """Codes, each with its reason."""

    def doubted(self, code: str, reason: str) -> "Finding":
        return Finding(self.value, self.evidence, (*self.doubts, (code, reason)))


Tree: TypeAlias = "Finding | list[Tree] | dict[str, Tree]"


def plain(tree: Tree) -> Any:
    if isinstance(tree, Finding):
        return tree.value
    if isinstance(tree, list):
        return [plain(branch) for branch in tree]
    return {name: plain(branch) for name, branch in tree.items()}


def leaves(tree: Tree, path: str = "") -> Iterator[tuple[str, Finding]]:
    if isinstance(tree, Finding):
        yield path, tree
        return
    for key, branch in enumerate(tree) if isinstance(tree, list) else tree.items():
        yield from leaves(branch, below(path, key))


def doubt_row(row: Tree, code: str, reason: str) -> Tree:
    """Puts a doubt about a whole row on its first value."""
    if isinstance(row, Finding):
        return row.doubted(code, reason)
    if isinstance(row, list):
        return [doubt_row(row[0], code, reason), *row[1:]]
    name = next(name for name, branch in row.items() if not is_empty(plain(branch)))
    return row | {name: doubt_row(row[name], code, reason)}


def below(path: str, key: object) -> str:
    return f"{path}.{key}" if path else str(key)


def amount_of(value: Any) -> Any:
    return value["amount"] if isinstance(value, dict) else value


def is_empty(value: Any) -> bool:
    return all(map(is_empty, value.values())) if isinstance(value, dict) else value is None or value == []
